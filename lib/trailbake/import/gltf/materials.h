#pragma once

#include "trailbake/import/gltf/file.h"
#include "trailbake/mesh/surface.h"

namespace tinygltf {
class Model;
}

namespace trailbake {

/// A material with the way that its texture reads a mesh's coordinates.
struct GltfMaterial {
    Surface surface;
    std::size_t uv_set = 0;
    Eigen::Affine2d uv_transform = Eigen::Affine2d::Identity(); ///< KHR_texture_transform.
};

/// One for each material. A texture that cannot be read is left out, with a note:
/// the character's own textures are no reason to refuse its trail.
std::vector<GltfMaterial> read_gltf_materials(const GltfFile& file, const tinygltf::Model& model);

} // namespace trailbake
