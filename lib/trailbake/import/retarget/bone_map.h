#pragma once

#include "trailbake/import/retarget/match.h"
#include "trailbake/import/scene.h"

#include <span>

namespace trailbake {

/// For each of the clip files `sources`, the pairs that a CSV or JSON file names. A row serves
/// each file that has its bone, and at least one must. Errors give the file and line.
std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources);

} // namespace trailbake
