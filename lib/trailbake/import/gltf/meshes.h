#pragma once

#include "trailbake/import/primitive.h"
#include "trailbake/import/scene.h"

namespace trailbake {

struct GltfMeshes {
    std::vector<Primitive> primitives;
    std::vector<std::string> warnings; ///< What could not be read, and is left out.
    std::vector<Path> image_files;
};

/// The triangles of these nodes of the rig, with their skins and morph targets. Materials are read,
/// and images opened, only if `with_materials` is set.
GltfMeshes read_gltf_meshes(const Scene& scene, const std::vector<int>& nodes, bool with_materials);

} // namespace trailbake
