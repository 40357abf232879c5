#pragma once

#include "trailbake/import/options.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads a rig and its clips. Errors name the file.
Scene load_scene(const ImportOptions& options);

/// The same for one file's content. `path` gives the format and locates side files.
Scene read_scene(Bytes bytes, const Path& path);

} // namespace trailbake
