#pragma once

#include "trailbake/trail/strokes/blade.h"

namespace trailbake {

/// The windows in which the blade strikes, without wind-up and recovery; none if it never does.
/// They start and end on the clip's frames, rounded outward to whole milliseconds so that typing
/// them back gives the same bake.
std::vector<Span> find_strikes(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                               const std::vector<Span>& cuts);

} // namespace trailbake
