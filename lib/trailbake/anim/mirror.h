#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

namespace trailbake {

/// The clip reflected in the world's X = 0, with left and right bones exchanged. No scale changes
/// its sign. What only one side has, such as a sword in one hand, keeps its own local motion.
Clip mirror_clip(const Rig& rig, const Clip& clip);

} // namespace trailbake
