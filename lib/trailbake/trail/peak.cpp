#include "trailbake/trail/peak.h"

namespace trailbake {

Strike describe_strike(Span window, const std::vector<Stroke>& strokes) {
    Strike strike{window};
    // Weighed by the square of speed, a strike outweighs the wind-up and the way back.
    double travel = 0;
    double ahead = 0;
    bool is_first = true;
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
            ahead +=
                speed * speed * step.dot(blade.tip - blade.base) / std::max(length_of(blade), 1e-9);
            // Among equal speeds, rounding must not choose.
            if (std::exchange(is_first, false) || speed > strike.peak.speed * (1 + 1e-7)) {
                strike.peak = {time, speed, blade.tip, step.normalized()};
            }
        }
    }
    constexpr double thrust_cosine = 0.75; // Stabs are above 0.9, and cuts below 0.3.
    strike.is_thrust = ahead > thrust_cosine * travel;
    return strike;
}

} // namespace trailbake
