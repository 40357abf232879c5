#pragma once

#include "trailbake/rope/mesh/path.h"

namespace trailbake::rope {

/// Points along the strand's spline, each pushed aside by noise that is fixed to the rope.
/// The ends stay. If the shape faces, every push is at a right angle to the poses' normal.
/// The jags lie `spacing` apart along `bind`. A line that never `moves` also keeps its own points.
/// New jags arrive on a frame, and take the frame before it to form.
Strand with_noise(Strand strand, const Pose& bind, const Shape& shape, double spacing, bool moves);

} // namespace trailbake::rope
