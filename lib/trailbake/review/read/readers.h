#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

// Errors do not name the file.
PlayedFile play_gltf(Scene scene);
PlayedFile play_fbx(Scene scene);
PlayedFile read_played_json(std::string_view bytes, const Path& path);

} // namespace trailbake
