#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads Collada whose keys are LINEAR, as baked or sampled exports are. A file with no
/// <animation_clip> has one clip, named after the file. Errors do not name the file.
Scene read_collada_scene(Bytes bytes, const Path& path);

} // namespace trailbake
