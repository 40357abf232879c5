#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/path.h"

namespace trailbake::rope {

// Where a rope turns more tightly than its half-width, its inner side runs backward. These three
// remove that, in this order, each dealing with what the one before has to leave.

/// Where a column loops back and crosses itself, moves the loop's points to the crossing. The two
/// legs then meet in a crease and do not overlap. The sweep has one ring for each station.
void crease_folds(Sweep& sweep, std::span<const Station> stations, const RopeOptions& options);

/// Where two rings still cross, as in a hairpin, keeps only the side that runs forward.
void clip_folds(Sweep& sweep);

/// Drops the triangles that face against their normals. They lie within other parts of the rope.
void drop_flipped_triangles(Mesh& mesh);

} // namespace trailbake::rope
