#include "trailbake/anim/edits.h"

namespace trailbake {

std::vector<Span> find_holds(const Motion& motion) {
    constexpr double longest_hold = 0.17; // Seconds: fours, at 24 frames a second.
    const std::vector<double>& steps = motion.steps;
    const auto follows_soon = [&](std::size_t step) {
        const double gap = steps[step] - steps[step - 1];
        return gap < longest_hold && gap * motion.frame_rate > 0.5;
    };
    std::vector<Span> holds;
    for (std::size_t first = 0, end = 1; first < steps.size(); first = end++) {
        while (end < steps.size() && follows_soon(end)) {
            ++end;
        }
        for (std::size_t step = first; end - first >= 3 && step < end; ++step) {
            // A pose that is held longer than the next is left as quickly as that is.
            const double held = steps[step] - (step > 0 ? steps[step - 1] : 0);
            const double from =
                steps[step] -
                (step + 1 < end ? std::min(held, steps[step + 1] - steps[step]) : held);
            if (steps[step] > from + 2 * step_margin) {
                // Holds of one length must meet, though their times were floats.
                const bool meets = step > 0 && from < steps[step - 1] + step_margin;
                holds.push_back({meets ? steps[step - 1] : from, steps[step]});
            }
        }
    }
    return holds;
}

Clip with_inbetweens(const Clip& clip, const std::vector<Span>& holds) {
    if (holds.empty()) {
        return clip;
    }
    const double period = clip.loop ? clip.duration : 0;
    return with_tracks(clip, [holds, period](Track track, int) {
        if (track.steps.empty()) {
            return track;
        }
        const auto hold_at = [holds](double time) {
            const auto hold = std::ranges::lower_bound(holds, time - step_margin, {}, &Span::to);
            return hold != holds.end() && hold->from < time ? std::optional(*hold) : std::nullopt;
        };
        std::erase_if(track.steps, hold_at);
        std::erase_if(track.corners, hold_at);
        for (const Span& hold : holds) {
            append(track.corners, {hold.from, hold.to});
        }
        sort_times(track.corners);
        track.at = [hold_at, at = track.at, period](double time) {
            const double cycle = period > 0 ? std::floor(time / period) * period : 0;
            const std::optional<Span> hold = hold_at(time - cycle);
            return hold ? mix(at(cycle + hold->from + step_margin),
                              at(cycle + hold->to + step_margin),
                              saturate((time - cycle - hold->from) / hold->length()))
                        : at(time);
        };
        return track;
    });
}

} // namespace trailbake
