#include "trailbake/anim/edits.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/time.h"

namespace trailbake {
namespace {

struct Repetition {
    double period = 0;
    double cycles = 1;
    bool loop = false;
};

/// The last cycle ends on its last pose. Every other seam shows the first pose of the next.
double cycle_at(const Repetition& repetition, double time) {
    const double cycle = std::floor((time + float_time_slack) / repetition.period);
    const bool past_end = time > repetition.cycles * repetition.period + float_time_slack;
    if (repetition.loop && (time < 0 || past_end)) {
        return cycle;
    }
    return std::clamp(cycle, 0.0, repetition.cycles - 1);
}

Track repeat_track(const Track& source, const Repetition& repetition, const Travel& travel) {
    const Span once{0, repetition.period};
    const Span whole{0, repetition.period * repetition.cycles};
    const auto repeated = [&](const std::vector<double>& times, bool with_seams) {
        std::vector<double> all = repeat_times(times_within(times, once), once.to, whole);
        if (with_seams) {
            // The ends are seams only in a loop.
            const double inset = repetition.loop ? 0 : once.to / 2;
            merge_times(all, repeat_times(std::array{0.0}, once.to, {inset, whole.to - inset}));
        }
        return all;
    };
    const bool jumps = !same_pose(source.at(once.to), carried(to_move(travel), source.at(0)));
    return {[at = source.at, repetition, travel](double time) {
                const double cycle = cycle_at(repetition, time);
                const double inside = time - cycle * repetition.period;
                return carried(to_move(travel * cycle),
                               at(std::clamp(inside, 0.0, repetition.period)));
            },
            repeated(source.corners, true), repeated(source.steps, jumps)};
}

std::vector<Event> repeat_events(const std::vector<Event>& once, const Repetition& repetition) {
    if (static_cast<double>(once.size()) * repetition.cycles > limits::samples) {
        fail("{:g} cycles of {} events are past the limit of {} keys. Use fewer cycles",
             repetition.cycles, once.size(), limits::samples);
    }
    std::vector<Event> events;
    for (int cycle = 0; !once.empty() && cycle < repetition.cycles; ++cycle) {
        append(events, retime_events(once, steady_clock(cycle * repetition.period),
                                     {0, repetition.period}));
    }
    return events;
}

} // namespace

Clip repeat_clip(const Clip& clip, const Roots& roots, double cycles, bool loop) {
    if (clip.duration == 0 || (cycles == 1 && !loop)) {
        return clip;
    }
    const Repetition repetition{clip.duration, cycles, loop};
    Clip repeated =
        with_tracks(cycles == 1 ? clip : as_edited(clip), [=](const Track& source, int node) {
            const Travel travel = roots.contains(node) ? roots.at(node) : Travel{};
            return source.corners.empty() ? source : repeat_track(source, repetition, travel);
        });
    repeated.duration = clip.duration * cycles;
    repeated.loop = loop;
    repeated.events = repeat_events(clip.events, repetition);
    return repeated;
}

} // namespace trailbake
