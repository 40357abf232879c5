#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

/// Errors do not name the file.
PlayedFile read_played_gltf(std::string_view bytes, const Path& path);
PlayedFile read_played_fbx(std::string_view bytes, const Path& path);
PlayedFile read_played_json(std::string_view bytes, const Path& path);

} // namespace trailbake
