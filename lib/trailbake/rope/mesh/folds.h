#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/mesh/path.h"

namespace trailbake::rope {

// A rail is the line that one point of the profile draws along the rope. Where the rope turns more
// tightly than its half-width, the inner rails run backward and make loops, which lie inside it.
// Two rules hold for any path:
//
// - A point only ever moves to where its rail crosses itself, and never toward the centre line.
//   So no ring narrows, and a tube keeps its whole grid and stays closed.
// - A triangle is written only with normals that it faces. So none is flipped.

/// Draws each loop into the point at which its rail crosses itself, so that the legs of the turn
/// meet in a crease. Where there is no such point, as in a hairpin, the legs pass through each
/// other. The sweep has one ring for each station.
void trim_loops(Sweep& sweep, std::span<const Station> stations, bool closed);

/// The sweep's mesh, moved by `origin`. What is left of a loop faces backward: a ribbon leaves it
/// out, since its legs cover the place, and a tube gives it normals of its own.
Mesh front_facing_mesh(const Sweep& sweep, const Vec3& origin, bool tube);

} // namespace trailbake::rope
