#pragma once

#include "trailbake/core/files.h"

// Quick looks at a file, which parse nothing.

namespace trailbake {

/// Whether it is of a kind that we write. Recipes, reports and point lists are JSON or CSV too.
bool is_baked_file(const Path& path);

/// Whether a file has the start and end of its format, and names no other file: then its bytes say
/// all that it shows.
bool stands_alone(std::string_view bytes, const Path& path);

} // namespace trailbake
