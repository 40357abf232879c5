#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/path.h"

namespace trailbake::rope {

// Where a rope turns more tightly than its half-width, the inner side of the swept profile runs
// backward. That part lies inside the rope, so the sweep is never cut: its points only move, and a
// tube keeps every face of its grid. A capped tube is therefore closed, whatever its path.

/// Where a column loops back and crosses itself, moves the loop's points to the crossing. The two
/// legs then meet in a crease and do not overlap. The sweep has one ring for each station.
void crease_folds(Sweep& sweep, std::span<const Station> stations, const RopeOptions& options);

/// The sweep's mesh, moved by `origin`, with no triangle that faces against its normals. A ribbon
/// leaves those out, since its legs cover them. A tube gives them normals of their own.
Mesh unfolded_mesh(const Sweep& sweep, const Vec3& origin, const RopeOptions& options);

} // namespace trailbake::rope
