#pragma once

#include "trailbake/rope/mesh/profile.h"

namespace trailbake::rope {

struct StillRope {
    Mesh mesh; ///< With normals.
    Edges outline;
    double length = 0;
    double error = 0; ///< The farthest that the centre line or an edge strays, in metres.
};

/// One pose as a mesh, with joins at its corners and without folds. It gives up as much of
/// the tolerance as `max_triangles` needs.
StillRope still_rope(const Pose& pose, const Shape& shape, std::optional<int> max_triangles);

} // namespace trailbake::rope
