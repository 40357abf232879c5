#pragma once

#include "trailbake/import/geometry.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// Each primitive of a node's mesh: in the node's space, or in that of the one joint that it is
/// skinned to.
std::vector<RigidPart> read_gltf_parts(const Scene& scene, int node);

} // namespace trailbake
