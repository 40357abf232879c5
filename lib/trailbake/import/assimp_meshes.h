#pragma once

#include "trailbake/import/bound_mesh.h"

namespace trailbake {

/// As read_bound_meshes. Assimp supplies the vertices and their weights, and our own rig places
/// them, so that they agree with the motion.
std::vector<BoundMesh> read_fbx_meshes(const Scene& scene, const std::vector<int>& nodes);
std::vector<BoundMesh> read_collada_meshes(const Scene& scene, const std::vector<int>& nodes);

} // namespace trailbake
