#pragma once

#include "trailbake/import/gltf/file.h"

namespace trailbake {

/// A buffer view's EXT_meshopt_compression object, or null.
const GltfJson* meshopt_extension(const GltfJson& view);

/// Decodes the bytes that `extension` describes. Throws if they would be more than `room`.
Bytes decode_meshopt(const GltfJson& extension, std::string_view source, std::size_t room);

} // namespace trailbake
