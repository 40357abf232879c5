#pragma once

#include "trailbake/import/geometry.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// The triangles of one node of an FBX file, in the space of that node or of the one bone that
/// they are skinned to. Assimp supplies the vertices, and our own document places them.
std::vector<RigidPart> read_fbx_parts(const Scene& scene, int node);

} // namespace trailbake
