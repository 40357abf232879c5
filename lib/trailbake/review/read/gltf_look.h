#pragma once

#include "trailbake/import/gltf/file.h"
#include "trailbake/review/played.h"

namespace trailbake {

/// A material with the way that its texture reads a mesh's coordinates.
struct GltfLook {
    Look look;
    std::size_t uv_set = 0;
    Eigen::Affine2d uv_transform = Eigen::Affine2d::Identity(); ///< KHR_texture_transform.
};

/// One for each material. A texture that cannot be read is left out, with a warning: the
/// character's own textures are no reason to refuse its trail. Image files join the side files.
std::vector<GltfLook> read_gltf_looks(PlayedFile& played);

} // namespace trailbake
