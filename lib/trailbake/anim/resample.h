#pragma once

#include "trailbake/anim/clip.h"

namespace trailbake {

/// Keys the clip at `rate` and joins the keys by lerp and slerp, as engines do on import.
/// A step stays a step.
Clip resample(const Clip& clip, double rate);

/// The same for an edited clip, whose frames those then are. A loop still travels on in its other
/// cycles.
Clip key_on_frames(const Clip& clip, double rate);

} // namespace trailbake
