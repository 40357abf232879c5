#pragma once

#include "trailbake/import/gltf/accessor.h"

#include <map>

namespace trailbake {

constexpr const char* draco_extension = "KHR_draco_mesh_compression";

inline bool is_draco(const GltfJson& primitive) {
    return primitive.contains("extensions") && primitive.at("extensions").contains(draco_extension);
}

/// A primitive's attributes by name, and its "indices", from its object for that extension.
std::map<std::string, Accessor> decode_draco(const GltfFile& file, const GltfJson& extension);

} // namespace trailbake
