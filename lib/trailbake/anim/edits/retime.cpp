#include "trailbake/anim/edits.h"
#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// A step may take up to step_margin, which a slow clock would stretch. This moves a time out of
/// that margin, so that the step is sudden at any speed.
double clear_of_steps(const std::vector<double>& steps, double time) {
    constexpr double rounding = 1e-7;
    const std::span<const double> near =
        times_within(steps, {time - step_margin, time + step_margin});
    if (near.empty()) {
        return time;
    }
    const double after = time - near.back();
    return std::abs(after) < rounding ? time : near.back() + std::copysign(step_margin, after);
}

Clip retime_clip(const Clip& clip, Span played, double speed) {
    const Clock clock = steady_clock(-played.from / speed, speed);
    Clip retimed = with_tracks(as_edited(clip), [=](const Track& source, int) {
        return retime_track(source, clock, played);
    });
    retimed.duration = played.length() / speed;
    retimed.frame_rate = clip.frame_rate * speed;
    retimed.events = retime_events(clip.events, clock, played);
    return retimed;
}

} // namespace

Clock steady_clock(double start, double speed) {
    return {[start, speed](double time) { return (time - start) * speed; },
            [start, speed](double time) { return time / speed + start; }};
}

Track retime_track(const Track& source, const Clock& clock, Span played) {
    if (source.corners.empty()) {
        return source;
    }
    Track track{{},
                mapped(times_within(source.corners, played), clock.output_time),
                mapped(times_within(source.steps, played), clock.output_time)};
    merge_times(track.corners, mapped(std::array{played.from, played.to}, clock.output_time));
    track.at = [at = source.at, steps = source.steps, clock, played](double time) {
        return at(std::clamp(clear_of_steps(steps, clock.clip_time(time)), played.from, played.to));
    };
    return track;
}

std::vector<Event> retime_events(const std::vector<Event>& events, const Clock& clock,
                                 Span played) {
    const auto moved = [&](double time) {
        return clock.output_time(std::clamp(time, played.from, played.to));
    };
    std::vector<Event> kept;
    for (const Event& event : events) {
        // A moment on an end is inside, though one of the two was a float. A span must reach in.
        const double margin = event.end > event.time ? -step_margin : step_margin;
        if (event.time <= played.to + margin &&
            event.end.value_or(event.time) >= played.from - margin) {
            kept.push_back({event.name, moved(event.time),
                            event.end ? std::optional(moved(*event.end)) : std::nullopt});
        }
    }
    return kept;
}

Clip trim_clip(const Clip& clip, Span range) {
    // A length that was read off a screen is rounded.
    const double slack = 0.5 / clip.frame_rate;
    if (!(range.from >= 0 && range.from < std::min(range.to, clip.duration) &&
          range.to <= clip.duration + slack)) {
        fail("{:g}:{:g} is not a part of '{}', which lasts {:g} s. Give from:to within 0:{:g}",
             range.from, range.to, clip.name, clip.duration, clip.duration);
    }
    return retime_clip(clip, {range.from, std::min(range.to, clip.duration)}, 1);
}

Clip scale_time(const Clip& clip, double speed) {
    return retime_clip(clip, {0, clip.duration}, speed);
}

Clip reverse_clip(const Clip& clip) {
    const auto opposite = [end = clip.duration](double time) { return end - time; };
    Clip reversed = with_tracks(as_edited(clip), [opposite](Track track, int) {
        for (std::vector<double>* times : {&track.corners, &track.steps}) {
            std::ranges::reverse(*times = mapped(*times, opposite));
        }
        track.at = [at = track.at, opposite](double time) { return at(opposite(time)); };
        return track;
    });
    reversed.events.assign(clip.events.rbegin(), clip.events.rend());
    for (Event& event : reversed.events) {
        const double end = clip.duration - event.time;
        event.time = clip.duration - event.end.value_or(event.time);
        event.end = event.end ? std::optional(end) : std::nullopt;
    }
    sort_by_time(reversed.events);
    return reversed;
}

} // namespace trailbake
