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

/// A miter is at most this many times as long as the rope is wide: that of a turn of 120 degrees.
constexpr double miter_limit = 2;

/// The stations of a rope that does not move: one at each point, and a fan of them at a corner.
struct Course {
    std::vector<Station> stations;
    /// For each station: the direction in which its ring is stretched into a miter, times the
    /// share by which. Zero for most.
    std::vector<Vec3> miters;
};

Course join_path(const Spline& spline, const Polyline& path, const Pose& pose, const Shape& shape);

/// Points a little before and after each sharp corner. A miter is skewed, and without a square
/// ring near it the texture and the shading are skewed along the whole of both legs.
std::vector<double> corner_cuts(const Polyline& path, const Shape& shape);

} // namespace trailbake::rope
