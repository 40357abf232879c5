#pragma once

#include "trailbake/anim/root_motion.h"

namespace trailbake {

/// A cycle that ends no further from its first pose than it moves in a frame, with its last frames
/// bent to end on that pose, as carried on by `roots`. Any other clip plays as it is.
Clip close_seam(const Rig& rig, const Clip& clip, const Roots& roots);

} // namespace trailbake
