#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads the nodes and takes of FBX 7, binary or ASCII. Tracks follow the raw curves, which are
/// decoded, and checked, only when a track is asked for. Errors do not name the file.
Scene read_fbx_scene(Bytes bytes, const Path& path);

} // namespace trailbake
