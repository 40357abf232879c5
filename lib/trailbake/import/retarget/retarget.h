#pragma once

#include "trailbake/import/retarget/match.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// The clips of `source`, moving the nodes of `scene` that have the same names or are `given`. What
/// a clip does not key stays as the rig has it. With `fit_size`, see find_frame_changes. Throws if
/// no moving bone matches. A track throws if its own match is in doubt.
std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given = {});

} // namespace trailbake
