#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/core/time.h"

namespace trailbake {

/// How a clip's own time follows output time. It never runs backwards.
struct Clock {
    std::function<double(double output_time)> clip_time;
    std::function<double(double clip_time)> output_time; ///< The inverse.
};

/// Shows the clip's time 0 at output time `start`, and runs `speed` times as fast as output time.
Clock steady_clock(double start, double speed = 1);

/// Plays the part `played` of a track by `clock`. The poses at its ends hold.
Track retime_track(const Track& source, const Clock& clock, Span played);

/// The events within `played`, in output time. A span is cut to fit.
std::vector<Event> retime_events(const std::vector<Event>& events, const Clock& clock, Span played);

/// The part of a clip within `range`, starting at time 0. Throws if the clip has no such part.
Clip trim_clip(const Clip& clip, Span range);

/// The clip at `speed` times its own pace, which is above 0.
Clip scale_time(const Clip& clip, double speed);

/// The clip from its end to its start.
Clip reverse_clip(const Clip& clip);

} // namespace trailbake
