#pragma once

#include "trailbake/core/files.h"

namespace trailbake {

enum class Format { gltf, fbx, bvh, collada };

/// The format that a file's content shows. Throws, with the cause, if it is not one that we read
/// or not the one that the extension promises.
Format detect_format(std::string_view bytes, const Path& path);

} // namespace trailbake
