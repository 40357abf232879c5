#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads glTF or GLB. Images are never opened. `path` locates side files; errors do not name it.
Scene read_gltf_scene(std::string_view bytes, const Path& path);

} // namespace trailbake
