#include "trailbake/playback/decode.h"
#include "trailbake/trail/frame_fit.h"
#include "trailbake/trail/skin.h"
#include "trailbake/trail/uneven_keys.h"

#include <map>

namespace trailbake {
namespace {

/// Metres. Next to the weapon's own mesh, a gap shows sooner than it does in the air.
constexpr double embedded_head_tolerance = 5e-5;

/// On frames, the body may stray this many tolerances before it is worth fitting.
constexpr double fitted_beyond = 2;

/// The same for the head, whose gap from the blade shows sooner.
constexpr double head_fitted_beyond = 0.25;

/// What every track of one clip is keyed from.
struct SkinFit {
    const TrailSkin& skin;
    const Emission& emission;
    double tolerance = 0;
    std::vector<double> frames; ///< Empty if keys adapt.
    std::vector<double> corners;
    std::vector<double> shrinking;
    Animation animation;
};

/// Whether a row of this birth is piled up on a stroke's end, or shrunk.
bool is_at_rest(const Emission& emission, double birth) {
    const Span& span = emission.strokes[stroke_index(emission, birth)].span;
    return birth < span.from + step_margin || birth > span.to - step_margin ||
           shrinking_at(emission, birth) < 1;
}

/// The product of some of the tracks so far, as an engine plays them.
Affine played_chain(const Animation& animation, std::size_t first, std::size_t end, double time) {
    Affine product = Affine::Identity();
    for (std::size_t joint = first; joint < end; ++joint) {
        product = product * to_matrix(decode_joint(animation, joint, time));
    }
    return product;
}

JointKeys adaptive_keys(std::span<const Break> breaks, const JointPath& path, double tolerance) {
    std::vector<Vec3> points{Vec3(0, joint_lever, 0), Vec3(0, joint_lever + 1, 0)};
    if (path.has_sides) {
        points.insert(points.end(),
                      {Vec3(-0.5, joint_lever + 0.5, 0), Vec3(0.5, joint_lever + 0.5, 0)});
    }
    return fit_joint(
        breaks, [&](double time) { return to_lever_joint(path.at(time)); }, points, tolerance);
}

/// Where the joint of `age` needs adaptive keys. It reads the path a span to each side too.
std::vector<Break> breaks_of(const SkinFit& fit, double age) {
    const Emission& emission = fit.emission;
    std::vector<double> corners = emission.lifetime.keys;
    for (const double side : {-1, 0, 1}) {
        const double read = age > 0 ? age + side / fit.skin.spans : 0;
        std::ranges::copy(times_showing(emission, fit.corners, read), std::back_inserter(corners));
    }
    return make_breaks({0, emission.duration}, std::move(corners),
                       times_showing(emission, fit.shrinking, age));
}

/// The head must stay on the blade, and a loop's keys must close, so those are moved the least.
JointKeys keys_on_frames(const SkinFit& fit, std::span<const double> times, const JointPath& path,
                         double tolerance) {
    return with_uneven_steps(
        fit_on_frames(times, path,
                      tolerance * (path.is_timed ? head_fitted_beyond : fitted_beyond)),
        path.is_timed || fit.emission.blade->motion.loop ? Nudge::slight : Nudge::of_a_step);
}

JointKeys own_keys(const SkinFit& fit, double age, const JointPath& path, double tolerance) {
    return fit.frames.empty() ? adaptive_keys(breaks_of(fit, age), path, tolerance)
                              : keys_on_frames(fit, fit.frames, path, tolerance);
}

bool has_sides(const Emission& emission) {
    return emission.options->blade.profile == TrailProfile::cross;
}

/// The chains share their times, so that while the blade draws one undoes the other exactly.
void add_chain_tracks(SkinFit& fit, const Motion& carrier) {
    const Emission& emission = fit.emission;
    std::vector<double> times = fit.frames;
    // An undoing chain must jump with the character. An engine that resamples smooths both alike.
    for (const double step :
         fit.skin.embedded || times.empty() ? carrier.steps : std::vector<double>()) {
        for (const double time : {step - step_margin, step, step + step_margin}) {
            times.push_back(std::clamp(time, 0.0, emission.duration));
        }
        fit.animation.rate = 0;
    }
    if (fit.frames.empty()) {
        for (const Stroke& stroke : emission.strokes) {
            times.insert(times.end(), {stroke.span.from, stroke.span.to});
        }
        times.insert(times.end(), fit.shrinking.begin(), fit.shrinking.end());
        times = adaptive_carrier_times(carrier, {0, emission.duration}, times,
                                       reach_of(*emission.blade), fit.tolerance / 2);
    }
    sort_times(times);
    if (fit.skin.embedded) {
        add_track(fit.animation, {{0, {.scale = fit.skin.unit}}});
        add_link_tracks(fit.animation, times, [&](double time) {
            return undoing_links(carrier_links(carrier.at(time)));
        });
    }
    // Outside a stroke the carrier stops, and the head stays where the stroke starts or ends.
    add_link_tracks(fit.animation, times, [&](double time) {
        return carrier_links(carrier.at(shown_time(emission, time)));
    });
}

/// Takes a blade from the world to the axes of the weapon's bone, in metres.
Blade in_bone_metres(const SkinFit& fit, const Blade& blade, double time) {
    return transformed(Eigen::Scaling(fit.skin.unit.cwiseInverse()) *
                           to_key_space(fit.emission, time).value_or(Affine::Identity()),
                       blade);
}

/// The true blade in that space. While the bone is scaled away, it is the blade of the first key at
/// which the bone is not.
std::function<Blade(double)> blade_on_bone(const SkinFit& fit) {
    const Emission& emission = fit.emission;
    const std::vector<double>& corners = emission.blade->motion.corners;
    const auto seen = [&](double time) {
        return in_bone_metres(fit, emission.blade->at(time), time);
    };
    const auto whole = std::ranges::find_if(
        corners, [&](double time) { return to_key_space(emission, time).has_value(); });
    return [&emission, seen, fallback = seen(whole != corners.end() ? *whole : 0)](double time) {
        return to_key_space(emission, time) ? seen(time) : fallback;
    };
}

void add_head_track(SkinFit& fit) {
    const Emission& emission = fit.emission;
    const TrailSkin& skin = fit.skin;
    const bool on_bone = skin.embedded && !skin.carrier.empty();
    const auto local = skin.embedded ? blade_on_bone(fit) : nullptr;
    const double taper = skin.has_tapered_mesh ? 1 : value_at(emission.options->look.width, 0);
    const auto at = [&](double time) {
        Blade blade = head_blade(emission, time);
        if (on_bone || (skin.embedded && shown_time(emission, time) == time)) {
            blade = local(shown_time(emission, time));
        } else if (skin.embedded) {
            blade = in_bone_metres(fit, blade, time);
        } else {
            blade = transformed(
                played_chain(fit.animation, 0, skin.head(), time).inverse(Eigen::Isometry), blade);
        }
        return row_blade(emission, blade, time,
                         taper * shrinking_at(emission, time) * fade_at(emission, time));
    };
    // A fade or a cut narrows the head in its own plane, which must not draw a key off the blade.
    const auto width = [&](double time) {
        return shrinking_at(emission, time) * fade_at(emission, time);
    };
    const auto is_pinned = [&](double time) {
        return is_at_rest(emission, time) || std::min({width(time - emission.frame), width(time),
                                                       width(time + emission.frame)}) < 1;
    };
    const double tolerance =
        std::min(fit.tolerance, skin.embedded ? embedded_head_tolerance : fit.tolerance);
    add_track(fit.animation, without_holds(own_keys(
                                 fit, 0, {at, is_pinned, true, has_sides(emission)}, tolerance)));
}

/// From the world to the space of the body's keys, as played. They differ only in an embedded skin
/// whose chain is too short to undo the bone, or whose bone changes its scale.
std::optional<Affine> to_body_space(const SkinFit& fit, double time) {
    const std::optional<Affine> to_bone = to_key_space(fit.emission, time);
    return to_bone ? std::optional<Affine>(
                         played_chain(fit.animation, 0, fit.skin.first_link(), time).inverse() *
                         *to_bone)
                   : std::nullopt;
}

bool body_is_in_world(const SkinFit& fit) {
    const Emission& emission = fit.emission;
    const double rate = 2 * emission.blade->motion.frame_rate;
    const double end = std::min(emission.strokes.back().span.to + largest_value(emission.lifetime),
                                emission.duration);
    const Span live{std::clamp(emission.strokes.front().span.from, 0.0, end), end};
    return !fit.skin.embedded || std::ranges::all_of(time_grid(live, rate), [&](double time) {
        const Blade blade = head_blade(emission, time);
        const std::optional<Affine> space = to_body_space(fit, time);
        return space && distance(transformed(*space, blade), blade) < fitted_beyond * fit.tolerance;
    });
}

/// Adds tracks that are one path over birth, each with its delay. On frames, only joints whose
/// delays differ by whole frames can have the same keys.
void add_delayed_tracks(SkinFit& fit, const std::vector<double>& delays) {
    const Emission& emission = fit.emission;
    const JointPath path{
        [&](double birth) { return body_blade(emission, birth, 1, emission.pitch); },
        [&](double birth) { return is_at_rest(emission, birth); }, false, has_sides(emission)};
    const auto keys_for = [&](double delay) {
        if (fit.frames.empty()) {
            std::vector<double> corners;
            for (const double corner : fit.corners) {
                corners.insert(corners.end(),
                               {corner - emission.pitch, corner, corner + emission.pitch});
            }
            std::vector<double> required = fit.shrinking;
            for (const double each : delays) {
                required.insert(required.end(), {-each, emission.duration - each});
            }
            return adaptive_keys(
                make_breaks({-delays.back(), emission.duration}, corners, required), path,
                fit.tolerance);
        }
        // From before the oldest joint's start and past the end, so that a loop's keys close.
        constexpr int margin = 4;
        std::vector<double> births;
        const auto frames = static_cast<int>(fit.frames.size());
        for (auto frame = static_cast<int>(-delays.back() / emission.frame) - margin;
             frame < frames + margin; ++frame) {
            births.push_back(frame * emission.frame - delay);
        }
        return keys_on_frames(fit, births, path, fit.tolerance);
    };
    std::map<long, std::pair<JointKeys, std::size_t>> by_phase;
    for (const double delay : delays) {
        constexpr long phases = 1'000'000;
        const long phase =
            fit.frames.empty()
                ? 0
                : std::lround(std::fmod(delay / emission.frame, 1.0) * phases) % phases;
        const auto [entry, is_new] = by_phase.try_emplace(phase);
        auto& [keys, first_key] = entry->second;
        if (is_new) {
            keys = without_holds(keys_for(delay));
            first_key = add_shared_keys(fit.animation, keys);
        }
        add_delayed_track(fit.animation, keys, first_key, delay);
    }
}

void add_body_tracks(SkinFit& fit) {
    const Emission& emission = fit.emission;
    const bool in_world = body_is_in_world(fit);
    const bool ends_on_frame =
        fit.frames.empty() || std::abs(std::remainder(emission.duration, emission.frame)) < 1e-6;
    const bool can_share = in_world && ends_on_frame && is_constant(emission.lifetime);
    const auto on_bone = in_world ? nullptr : blade_on_bone(fit);
    std::vector<double> delays;
    for (std::size_t body = 0; body < fit.skin.body_joints(); ++body) {
        const double age = fit.skin.joint_age(body);
        if (can_share && body > 0 &&
            (emission.strokes.front().styled.empty() || age >= styled_from_age)) {
            delays.push_back(age * emission.lifetime.values.front());
            continue;
        }
        const auto at = [&](const Curve& lifetimes, double time) {
            const double lifetime = value_at(lifetimes, time);
            const double spacing = lifetime / fit.skin.spans / (body == 0 ? std::sqrt(3.0) : 1);
            const Blade blade = body_blade(emission, time - age * lifetime, age, spacing);
            const std::optional<Affine> space =
                in_world ? Affine::Identity() : to_body_space(fit, time);
            // While the weapon is scaled away, the body waits on it.
            return space ? transformed(*space, blade)
                         : transformed(played_chain(fit.animation, fit.skin.first_link(),
                                                    fit.skin.head(), time),
                                       row_blade(emission, on_bone(time), time, 1));
        };
        // A tail that retracts moves several frames in one, which must not spoil the fit before it.
        const Curve& fitted =
            fit.frames.empty() ? emission.lifetime : emission.options->timing.lifetime;
        const auto is_pinned = [&](double time) {
            return is_at_rest(emission, time - age * value_at(fitted, time));
        };
        JointKeys keys = own_keys(
            fit, age,
            {[&](double time) { return at(fitted, time); }, is_pinned, false, has_sides(emission)},
            fit.tolerance);
        for (Probe<Transform>& key : keys) {
            if (!fit.frames.empty() && key.time > emission.accurate_until + step_margin) {
                key.value = to_lever_joint(at(emission.lifetime, key.time));
            }
        }
        add_track(fit.animation, without_holds(keys));
    }
    if (!delays.empty()) {
        add_delayed_tracks(fit, delays);
    }
}

bool changes_size(const Motion& bone) {
    constexpr double sudden = 1.05; // From one key to the next.
    const auto size = [&](double time) { return axis_lengths(bone.at(time).front()).maxCoeff(); };
    return std::ranges::adjacent_find(bone.corners, [&](double early, double late) {
               return std::max(size(early), size(late)) >
                      sudden * std::min(size(early), size(late));
           }) != bone.corners.end();
}

void add_width_tracks(SkinFit& fit) {
    const Emission& emission = fit.emission;
    const Vec3 pivot = Vec3::UnitY() * (joint_lever + pivot_of(*emission.options));
    const Vec3 at_rest = Vec3::UnitY() * (joint_lever + fit.skin.pivot);
    for (std::size_t body = 0; body < fit.skin.body_joints(); ++body) {
        const double age = fit.skin.joint_age(body);
        const double taper =
            fit.skin.has_tapered_mesh ? 1 : value_at(emission.options->look.width, age);
        std::vector<double> times = fit.frames;
        for (const Break& corner :
             fit.frames.empty() ? breaks_of(fit, age) : std::vector<Break>()) {
            times.push_back(corner.time);
        }
        JointKeys keys;
        for (const double time : times) {
            const double width =
                std::max(taper * fade_at(emission, time - age * value_at(emission.lifetime, time)),
                         hidden_scale);
            keys.push_back({time,
                            {.translation = pivot + (at_rest - pivot) * width,
                             .scale = Vec3::Constant(width)}});
        }
        add_track(
            fit.animation,
            without_holds(fit.frames.empty() ? keys : with_uneven_steps(keys, Nudge::slight)));
    }
}

} // namespace

Animation animate_skinned_strip(const TrailSkin& skin, const Emission& emission,
                                const Motion& carrier, double tolerance) {
    SkinFit fit{skin,
                emission,
                tolerance,
                {},
                corner_births(emission),
                shrinking_births(emission),
                {.duration = emission.duration}};
    if (emission.frame > 0) {
        fit.animation.rate = 1 / emission.frame;
        fit.frames = time_grid({0, emission.duration}, fit.animation.rate);
    }
    add_chain_tracks(fit, carrier);
    add_head_track(fit);
    // Keys must cancel a change in the bone's scale, and frames are too far apart to do so.
    if (skin.embedded && changes_size(emission.blade->motion)) {
        fit.frames.clear();
        fit.animation.rate = 0;
    }
    add_body_tracks(fit);
    if (skin.has_widths) {
        add_width_tracks(fit);
    }
    return std::move(fit.animation);
}

} // namespace trailbake
