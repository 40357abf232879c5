#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/profile.h"

namespace trailbake::rope {

struct StillRope {
    Mesh mesh; ///< With normals.
    Outline outline;
    double length = 0;
    double error = 0; ///< The farthest that the spline is from the centre line, in metres.
};

/// One pose as a mesh, with joins at its corners and without folds.
StillRope still_rope(const Pose& pose, const Shape& shape);

} // namespace trailbake::rope
