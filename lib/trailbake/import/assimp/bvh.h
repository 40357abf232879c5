#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads BVH as +Y up, with one clip named after the file. Errors do not name the file.
Scene read_bvh_scene(std::string_view bytes, const Path& path);

} // namespace trailbake
