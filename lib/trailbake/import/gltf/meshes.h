#pragma once

#include "trailbake/import/primitive.h"
#include "trailbake/import/scene.h"

namespace trailbake {

struct GltfMeshes {
    std::vector<Primitive> primitives;
    std::vector<std::string> warnings; ///< What could not be read, and is left out.
    std::vector<Path> image_files;
};

/// The triangles of these nodes of the rig, with their skins and morph targets. Only
/// `with_materials` are materials read, and images opened.
GltfMeshes read_gltf_meshes(const Scene& scene, const std::vector<int>& nodes, bool with_materials);

} // namespace trailbake
