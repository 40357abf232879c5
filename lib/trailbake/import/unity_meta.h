#pragma once

#include "trailbake/import/scene.h"

#include <span>

namespace trailbake {

/// Gives each scene that one of these Unity .meta files describes the clips that Unity cuts from
/// its takes, in place of those takes. Errors give the file and line.
void apply_unity_metas(std::span<Scene> scenes, const std::vector<Path>& metas);

} // namespace trailbake
