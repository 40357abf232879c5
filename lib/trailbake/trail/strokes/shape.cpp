#include "trailbake/trail/strokes/strikes.h"

#include <Eigen/Eigenvalues>

namespace trailbake {
namespace {

/// A blade that turns rigidly about an axis.
struct Arc {
    Span span;
    Vec3 centre;
    Vec3 axis;
    Blade blade; ///< In the space that `space_at` gives.

    /// Y is the axis, and X points to where the tip is.
    Affine space_at(const Vec3& tip) const {
        return to_matrix({centre, rotation_from_axes(axis, (tip - centre).normalized())});
    }
};

/// The circle nearest to the tip's path, by least squares over its length (Kasa, 1976), and the
/// mean of the blade as seen from a point that goes round it. Empty for a path that is straight.
std::optional<Arc> fit_arc(const Stroke& stroke) {
    const BladePath& path = stroke.truth;
    const auto mean = [&]<class Value>(Value sum, const auto& term) {
        double length = 1e-12;
        for (std::size_t at = 1; at < path.size(); ++at) {
            const double step = distance(path[at - 1].value.tip, path[at].value.tip);
            sum += term(mix(path[at - 1].value, path[at].value, 0.5)) * step;
            length += step;
        }
        return Value(sum / length);
    };
    const Vec3 zero = Vec3::Zero();
    const Vec3 middle = mean(zero, [](const Blade& blade) { return blade.tip; });
    const Eigen::SelfAdjointEigenSolver<Mat3> spread(
        mean(Mat3(Mat3::Zero()), [&](const Blade& blade) {
            return Mat3((blade.tip - middle) * (blade.tip - middle).transpose());
        }));
    const Vec3& sizes = spread.eigenvalues();
    constexpr double straight = 1e-3; // An arc of 14 degrees.
    if (!(sizes[1] > straight * sizes[2])) {
        return std::nullopt;
    }
    const Mat3& axes = spread.eigenvectors();
    const Vec3 skew = mean(zero, [&](const Blade& blade) {
        const Vec3 place = axes.transpose() * (blade.tip - middle);
        return Vec3(place * place.tail<2>().squaredNorm() / 2);
    });
    Arc arc{stroke.span, middle + axes * Vec3(0, skew[1] / sizes[1], skew[2] / sizes[2]),
            axes.col(0)};
    const auto mean_of = [&](Vec3 Blade::*end) {
        return mean(zero, [&](const Blade& blade) {
            return Vec3(arc.space_at(blade.tip).inverse() * blade.*end);
        });
    };
    arc.blade = {mean_of(&Blade::base), mean_of(&Blade::tip), zero};
    return arc;
}

/// It keeps its length, and its roll.
Blade bent_toward(const Blade& blade, const Arc& arc, double share) {
    const Affine space = arc.space_at(blade.tip);
    const Vec3 tip = mix(blade.tip, space * arc.blade.tip, share);
    const Vec3 way = (tip - mix(blade.base, space * arc.blade.base, share)).normalized();
    return {tip - way * length_of(blade), tip,
            rotation_between((blade.tip - blade.base).normalized(), way) * blade.side};
}

struct Advance {
    Span span;
    double speed = 0; ///< Of the tip, along the blade.
};

/// Around the fastest advance, as far as the tip keeps a tenth of that speed.
Span forward_span(const std::vector<Advance>& advances) {
    const auto fastest = std::ranges::max_element(advances, {}, &Advance::speed);
    const auto is_slow = [&](const Advance& advance) {
        return advance.speed < fastest->speed / 10;
    };
    const auto first =
        std::find_if(std::make_reverse_iterator(fastest), advances.rend(), is_slow).base();
    return {first->span.from, std::prev(std::find_if(fastest, advances.end(), is_slow))->span.to};
}

} // namespace

BladeMotion shaped_blade(BladeMotion blade, const BladeOptions& options,
                         const std::vector<Stroke>& strokes, const std::vector<Strike>& strikes) {
    std::vector<Arc> arcs;
    for (const Stroke& stroke : strokes) {
        const bool thrusts = std::ranges::any_of(strikes, [&](const Strike& strike) {
            return strike.thrust && strike.window == stroke.window;
        });
        if (const std::optional<Arc> arc =
                options.round > 0 && !thrusts ? fit_arc(stroke) : std::nullopt) {
            arcs.push_back(*arc);
        }
    }
    blade.at = [arcs, options, at = blade.at](double time) {
        Blade now = at(time);
        const auto arc = std::ranges::lower_bound(arcs, time - step_margin / 2, {},
                                                  [](const Arc& each) { return each.span.to; });
        if (arc != arcs.end() && arc->span.from < time + step_margin / 2) {
            now = bent_toward(now, *arc, options.round);
        }
        const Vec3 fixed = mix(now.base, now.tip, options.width ? 0.5 : 0);
        return Blade{mix(fixed, now.base, options.reach), mix(fixed, now.tip, options.reach),
                     now.side * options.reach};
    };
    return blade;
}

Strike describe_strike(Span window, const std::vector<Stroke>& strokes) {
    Strike strike{window};
    // Weighed by the square of speed, a strike outweighs the wind-up and the way back.
    double travel = 0;
    double ahead = 0;
    std::vector<Advance> advances;
    const auto first = std::ranges::partition_point(
        strokes, [&](const Stroke& stroke) { return stroke.span.to <= window.from; });
    for (auto stroke = first; stroke != strokes.end() && stroke->span.from < window.to; ++stroke) {
        const BladePath& path = stroke->truth;
        for (std::size_t index = 1; index < path.size(); ++index) {
            const Span span{path[index - 1].time, path[index].time};
            const double time = mix(span.from, span.to, 0.5);
            if (!window.contains(time)) {
                continue;
            }
            const Vec3 step = path[index].value.tip - path[index - 1].value.tip;
            const double moved = step.norm();
            strike.length += moved;
            // Probes closer than this have closed in on a jump, which has no speed.
            const double speed = span.length() > step_margin ? moved / span.length() : 0;
            const Blade blade = mix(path[index - 1].value, path[index].value, 0.5);
            travel += speed * speed * moved;
            const double advance =
                step.dot(blade.tip - blade.base) / std::max(length_of(blade), 1e-9);
            ahead += speed * speed * advance;
            advances.push_back({span, speed > 0 ? advance / span.length() : 0});
            // Among equal speeds, rounding must not choose.
            if (advances.size() == 1 || speed > strike.peak.speed * (1 + 1e-7)) {
                strike.peak = {time, speed, blade.tip, step.normalized()};
            }
        }
    }
    constexpr double thrust_cosine = 0.75; // Stabs are above 0.9, and cuts below 0.3.
    if (ahead > thrust_cosine * travel) {
        strike.thrust = forward_span(advances);
    }
    return strike;
}

} // namespace trailbake
