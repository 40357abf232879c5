#pragma once

#include "trailbake/import/gltf/accessor.h"

#include <array>
#include <map>

namespace trailbake {

constexpr const char* draco_extension = "KHR_draco_mesh_compression";

inline bool is_draco(const GltfJson& primitive) {
    return primitive.contains("extensions") && primitive.at("extensions").contains(draco_extension);
}

/// A primitive's attributes by name, and its "indices", from its object for that extension.
std::map<std::string, Accessor> decode_draco(const GltfFile& file, const GltfJson& extension);

inline constexpr std::array meshopt_names{"EXT_meshopt_compression", "KHR_meshopt_compression"};

/// A buffer view's object of either name, or null.
const GltfJson* meshopt_extension(const GltfJson& view);

/// Decodes the bytes that `extension` describes. Throws if they would be more than `room`.
Bytes decode_meshopt(const GltfJson& extension, std::string_view source, std::size_t room);

// What KHR_meshopt_compression adds to the EXT_ extension, after appendices A and B of its
// specification. Debian 12's meshoptimizer 0.18 has neither; with 0.25 or later, this file can go.

/// Fills `elements`, a whole number of `stride` bytes, from attributes in version 1 of the stream.
void decode_meshopt_version_1(std::string_view source, std::size_t stride, Bytes& elements);

/// The COLOR filter: YCoCg and alpha to RGBA, in place. `stride` is 4 or 8.
void decode_meshopt_colors(Bytes& elements, std::size_t stride);

} // namespace trailbake
