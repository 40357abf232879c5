#include "trailbake/anim/retime.h"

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

std::vector<double> output_times(const std::vector<double>& times, const Clock& clock,
                                 Span played) {
    const std::span<const double> inside = times_within(times, played);
    std::vector<double> moved(inside.size());
    std::transform(inside.begin(), inside.end(), moved.begin(), clock.output_time);
    return moved;
}

Clip retime_clip(const Clip& clip, Span played, double speed) {
    Clip retimed = clip;
    retimed.animation.reset();
    retimed.duration = played.length() / speed;
    retimed.frame_rate = clip.frame_rate * speed;
    retimed.track = [clip, played, speed](int node) -> std::optional<Track> {
        const std::optional<Track> source = clip.track(node);
        if (!source) {
            return std::nullopt;
        }
        return retime_track(*source, steady_clock(-played.from / speed, speed), played);
    };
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
    Track track{
        {}, output_times(source.corners, clock, played), output_times(source.steps, clock, played)};
    track.corners.insert(track.corners.end(),
                         {clock.output_time(played.from), clock.output_time(played.to)});
    sort_times(track.corners);
    track.at = [at = source.at, steps = source.steps, clock, played](double time) {
        return at(std::clamp(clear_of_steps(steps, clock.clip_time(time)), played.from, played.to));
    };
    return track;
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

} // namespace trailbake
