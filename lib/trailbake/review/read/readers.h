#pragma once

#include "trailbake/core/files.h"
#include "trailbake/review/played.h"

namespace trailbake {

// Errors do not name the file.
PlayedFile play_gltf(Scene scene);
PlayedFile play_fbx(Scene scene);
PlayedFile read_played_json(std::string_view bytes, const Path& path);

// Quick looks at a file, which parse nothing.

/// Whether it is of a kind that we write. Recipes, reports and point lists are JSON or CSV too.
bool is_baked_file(const Path& path);

/// Whether a file has the start and end of its format, and names no other file: then its bytes say
/// all that it shows.
bool stands_alone(std::string_view bytes, const Path& path);

} // namespace trailbake
