#pragma once

#include "trailbake/import/geometry.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {

bool is_draco(const GltfJson& primitive);

/// Has Assimp decode this one primitive, so nothing else in the file need be to its liking.
SkinnedPart read_draco_primitive(const GltfFile& file, const GltfJson& primitive);

} // namespace trailbake
