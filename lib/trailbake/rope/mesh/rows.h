#pragma once

#include "trailbake/rope/mesh/profile.h"
#include "trailbake/skin/strip.h"

// A moving rope has the same rows of vertices at all times. Each row is rigid and keeps its place
// on the spline, so the texture stays on the rope. A row holds a ring of the profile, or else a
// link with one vertex at its pivot.

namespace trailbake::rope {

/// The parameters of the spline at which a rope is known. It is straight between them.
struct Ruler {
    std::vector<double> parameters;
    std::vector<double> places; ///< As in a strip.
    std::vector<double> alongs; ///< Metres, in the pose that the texture is laid on.
    bool has_corners = false;   ///< Whether each of them is one, and so needs a row and a joint.
};

/// A line with more corners than `most_corners` is taken to be smooth.
Ruler make_ruler(const Shape& shape, const Pose& bind, std::size_t most_corners);

/// A frame for each of the ruler's parameters, with +Y along the rope.
std::vector<Frame> ring_frames(const Pose& pose, const Ruler& ruler, const Shape& shape);

/// The length of the mesh that make_rows gives.
double bound_length(const Shape& shape, const Ruler& ruler);

/// A smooth rope has `pieces` from end to end, unless the options say where its rings go.
/// `max_triangles` includes the triangle that a writer adds to set the bounds.
StripMesh make_rows(const Shape& shape, const Ruler& ruler, const Pose& bind, std::size_t pieces,
                    std::optional<int> max_triangles);

} // namespace trailbake::rope
