#include "trailbake/trail/strokes/peak.h"

namespace trailbake {
namespace {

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
