#pragma once

#include "trailbake/import/gltf/file.h"

#include <array>

namespace trailbake {

inline constexpr std::array meshopt_names{"EXT_meshopt_compression", "KHR_meshopt_compression"};

/// A buffer view's object of either name, or null.
const GltfJson* meshopt_extension(const GltfJson& view);

/// Decodes the bytes that `extension` describes. Throws if they would be more than `room`.
Bytes decode_meshopt(const GltfJson& extension, std::string_view source, std::size_t room);

} // namespace trailbake
