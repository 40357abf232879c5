#pragma once

#include "trailbake/anim/clip.h"

namespace trailbake {

/// Keys the clip at `rate` and joins the keys by lerp and slerp, as engines do on import.
/// A step stays a step, and the clip stays the one that the engine plays.
/// With `cubic`, each number of a rotation follows a cubic whose slopes are central differences.
Clip resample(const Clip& clip, double rate, bool cubic = false);

/// The same for an edited clip, whose frames those then are. A loop still travels on in its other
/// cycles.
Clip key_on_frames(const Clip& clip, double rate);

/// Lasting a whole number of frames. A loop is stretched to the nearest, and any other clip holds
/// its last pose up to the next.
Clip on_whole_frames(const Clip& clip, double rate);

} // namespace trailbake
