#pragma once

#include "trailbake/import/retarget/match.h"
#include "trailbake/import/scene.h"

#include <span>

namespace trailbake {

/// The clips of `source`, moving the nodes of `scene` that have the same names or are `given`. What
/// a clip does not key stays as the rig has it. With `fit_size`, see find_frame_changes. Throws if
/// no moving bone matches. A track throws if its own match is in doubt.
std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given = {});

/// For each of the clip files `sources`, the pairs that a CSV or JSON file names. A row serves
/// each file that has its bone, and at least one must. Errors give the file and line.
std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources);

} // namespace trailbake
