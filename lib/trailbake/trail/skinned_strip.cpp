#include "trailbake/trail/skinned_strip.h"

#include "trailbake/playback/skinned.h"
#include "trailbake/trail/strip.h"

namespace trailbake {
namespace {

constexpr std::size_t rows_per_span = 4;

/// Blade lengths between joints in the bind pose. It moves a played vertex by a tenth of that.
constexpr double bind_spread = 5e-4;

/// Metres. Next to the weapon's own mesh, a gap shows sooner than it does in the air.
constexpr double embedded_head_tolerance = 5e-5;

/// What every track of one clip is fitted from.
struct StripFit {
    const Emission& emission;
    double spans = 0;
    double tolerance = 0; ///< In the space of the keys.
    double head_tolerance = 0;
    Transform rest;
    std::vector<Vec3> points;
    std::vector<double> corners;
    std::vector<double> shrinking;
    std::vector<Span> live; ///< When an embedded strip has any width. Otherwise it rests.
};

std::vector<Span> live_spans(const Emission& emission) {
    const double margin = 2 * emission.pitch;
    std::vector<Span> live;
    live.reserve(emission.shown.size());
    for (const Span& shown : emission.shown) {
        live.push_back({shown.from - margin, shown.to + largest_value(emission.lifetime) + margin});
    }
    return merge_spans(std::move(live));
}

/// 0 while the strip lives, rising to 1 within a pitch of that. Holding a place in the world takes
/// many keys in a moving bone's space, and resting takes none.
double resting(const StripFit& fit, double time) {
    const auto next = std::partition_point(fit.live.begin(), fit.live.end(),
                                           [&](const Span& live) { return live.to < time; });
    double outside = next != fit.live.end() ? next->from - time : fit.emission.pitch;
    if (next != fit.live.begin()) {
        outside = std::min(outside, time - std::prev(next)->to);
    }
    return saturate(outside / fit.emission.pitch);
}

/// Fits the joint of `age`, whose world pose is `blade_at(time)`. That reads the path at each of
/// `taps`, in spans from the joint, and so has a corner wherever one of them does.
JointKeys fit_own_track(const StripFit& fit, double age, std::initializer_list<double> taps,
                        double tolerance, const std::function<Blade(double)>& blade_at) {
    const Emission& emission = fit.emission;
    std::vector<double> corners = emission.lifetime.keys;
    const auto add_corners = [&](const std::vector<double>& times) {
        corners.insert(corners.end(), times.begin(), times.end());
    };
    for (const double tap : taps) {
        add_corners(times_showing(emission, fit.corners, age + tap / fit.spans));
    }
    std::vector<double> required = times_showing(emission, fit.shrinking, age);
    if (emission.embedded) {
        add_corners(emission.blade->motion.corners);
        for (const Span& live : fit.live) {
            required.insert(required.end(), {live.from - emission.pitch, live.from, live.to,
                                             live.to + emission.pitch});
        }
    }
    const auto at = [&](double time) {
        const double rest = emission.embedded ? resting(fit, time) : 0;
        const auto space = rest < 1 ? to_key_space(emission, time) : std::nullopt;
        if (!space) {
            return fit.rest;
        }
        const Transform joint = to_joint(transformed(*space, blade_at(time)));
        return rest > 0 ? mix(joint, fit.rest, rest) : joint;
    };
    return fit_joint(make_breaks({0, emission.duration}, std::move(corners), std::move(required)),
                     at, fit.points, tolerance);
}

/// One curve over birth, which each joint with one of `delays` follows.
JointKeys fit_shared_curve(const StripFit& fit, const std::vector<double>& delays) {
    const Emission& emission = fit.emission;
    std::vector<double> corners;
    corners.reserve(3 * fit.corners.size());
    for (const double corner : fit.corners) {
        corners.insert(corners.end(), {corner - emission.pitch, corner, corner + emission.pitch});
    }
    std::vector<double> required = fit.shrinking;
    for (const double delay : delays) {
        required.insert(required.end(), {-delay, emission.duration - delay});
    }
    const Span births{-delays.back(), emission.duration - delays.front()};
    const auto at = [&](double birth) {
        return to_joint(body_blade(emission, birth, 1, emission.pitch));
    };
    return fit_joint(make_breaks(births, std::move(corners), std::move(required)), at, fit.points,
                     fit.tolerance);
}

bool follows_shared_curve(const Emission& emission, double age) {
    return !emission.embedded && is_constant(emission.lifetime) &&
           (emission.strokes.front().styled.empty() || age >= styled_from_age);
}

} // namespace

std::size_t strip_spans(const PlaybackOptions& playback, const Timing& timing) {
    constexpr int least_default = 36;
    constexpr int most_default = 75; // Unreal's limit on mobile.
    constexpr double spans_per_second = 124;
    const double wanted = std::ceil(largest_value(timing.lifetime) * spans_per_second);
    const auto joints = static_cast<int>(
        std::clamp<double>(wanted + joints_besides_spans, least_default, most_default));
    return static_cast<std::size_t>(playback.joints.value_or(joints) - joints_besides_spans);
}

Baked skinned_strip(const Emission& first, std::size_t spans) {
    const std::size_t rows = spans * rows_per_span;
    Baked baked{Playback::skinned,
                moving_strip(*first.options, rows, bind_spread * static_cast<double>(spans))};
    const std::size_t columns = baked.mesh.positions.size() / (rows + 1);
    baked.mesh.influences.resize(columns);
    for (std::size_t row = 1; row <= rows; ++row) {
        baked.mesh.influences.resize(
            (row + 1) * columns,
            spline_influence(1, spans, static_cast<double>(row) / rows_per_span));
    }

    const Affine space = to_key_space(first, 0).value_or(Affine::Identity());
    Transform rest = to_joint(transformed(space, first.blade->at(0)));
    rest.scale *= hidden_scale;
    baked.joints.push_back({Affine::Identity(), rest});
    for (std::size_t control = 0; control < spans + 3; ++control) {
        const double depth = bind_spread * (static_cast<double>(control) - 1);
        baked.joints.push_back({to_matrix({Vec3(0, 0, narrow(depth))}), rest});
    }
    return baked;
}

Animation animate_skinned_strip(const Baked& strip, const Emission& emission, double tolerance) {
    const double scale = emission.key_scale;
    const std::size_t controls = strip.joints.size() - 1;
    StripFit fit{emission,
                 static_cast<double>(controls - 3),
                 tolerance / scale,
                 std::min(tolerance, emission.embedded ? embedded_head_tolerance : tolerance) /
                     scale,
                 strip.joints.front().rest,
                 {Vec3::Zero(), Vec3::UnitY()},
                 corner_births(emission),
                 shrinking_births(emission),
                 live_spans(emission)};
    if (emission.options->blade.profile == TrailProfile::cross) {
        fit.points.insert(fit.points.end(), {Vec3(-0.5, 0.5, 0), Vec3(0.5, 0.5, 0)});
    }

    Animation animation{.duration = emission.duration};
    add_track(animation, fit_own_track(fit, 0, {0}, fit.head_tolerance,
                                       [&](double time) { return head_blade(emission, time); }));
    std::vector<double> delays;
    for (std::size_t control = 0; control < controls; ++control) {
        const double age = (static_cast<double>(control) - 1) / fit.spans;
        if (follows_shared_curve(emission, age)) {
            delays.push_back(age * emission.lifetime.values.front());
            continue;
        }
        add_track(animation, fit_own_track(fit, age, {-1, 0, 1}, fit.tolerance, [&](double time) {
                      const double lifetime = value_at(emission.lifetime, time);
                      return body_blade(emission, time - age * lifetime, age, lifetime / fit.spans);
                  }));
    }
    if (!delays.empty()) {
        const JointKeys curve = fit_shared_curve(fit, delays);
        const std::size_t first_key = add_shared_keys(animation, curve);
        for (const double delay : delays) {
            add_delayed_track(animation, curve, first_key, delay);
        }
    }
    return animation;
}

} // namespace trailbake
