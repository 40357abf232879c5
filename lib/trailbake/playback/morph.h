#pragma once

#include "trailbake/core/fail.h"
#include "trailbake/playback/baked.h"

namespace trailbake {

/// Throws if the frames that cannot be left out are more than the budget.
void check_frame_count(std::size_t needed, std::size_t budget);

/// Holds every frame, in the space of the keys.
Box morph_bounds(const Baked& baked);

/// Adds a frame to the last animation: the whole mesh at `time`. Frames come in order.
/// `normals` is empty for an unlit mesh.
void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals = {});

} // namespace trailbake
