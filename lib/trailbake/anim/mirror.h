#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

namespace trailbake {

/// For each node, the one whose motion it takes: by their names, or else by the rest pose. The
/// spine is its own partner, and what only one side has has no_node. Throws if limbs cannot be
/// paired.
std::vector<int> find_partners(const Rig& rig);

/// The clip reflected in the world's X = 0, with left and right bones exchanged. No scale changes
/// its sign. What only one side has, such as a sword in one hand, keeps its own local motion.
Clip mirror_clip(const Rig& rig, const Clip& clip);

} // namespace trailbake
