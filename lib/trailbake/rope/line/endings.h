#pragma once

#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/rigging.h"

namespace trailbake::rope {

/// How a hung rope ends each of its clips, so that they join up.
///
/// A rope starts a clip at rest, in a shape that depends on the pose alone. So a clip that ends at
/// rest too meets every clip that starts in its last pose. A cycle whose pose no other clip shares
/// need meet only itself, and keeps its swing. A rope in one clip swings on, unless it is told not
/// to. Cycles are in the space of `held`.
std::vector<Ending> plan_endings(const Rig& rig, std::span<const Clip> clips,
                                 std::span<const Rigging> riggings, int held);

} // namespace trailbake::rope
