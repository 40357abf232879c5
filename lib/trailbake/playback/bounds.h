#pragma once

#include "trailbake/playback/baked.h"

namespace trailbake {

/// Ends the mesh with a triangle of no area that spans `box` and never moves. three.js and
/// Babylon.js cull a deformed mesh by its first bounds, and would drop it in close-up.
/// Call it last: the joints and the morph targets must be complete.
void add_bounds_triangle(Baked& baked, const Box& box);

} // namespace trailbake
