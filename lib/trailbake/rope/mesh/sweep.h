#pragma once

#include "trailbake/rope/mesh/shape.h"
#include "trailbake/skin/strip.h"

namespace trailbake::rope {

/// The centre line and both edges, with as many points each. Left and right are as seen from the
/// side that the rope faces, going from its start.
struct Edges {
    std::vector<Vec3> centre;
    std::vector<Vec3> left;
    std::vector<Vec3> right;
};

/// Metres of rope for each 1 of u. A closed rope has a whole number of tiles.
double tile_length(const Shape& shape, double length);

/// The distances at which u is a whole number, if tiles are to be split.
std::vector<double> tile_cuts(const Shape& shape, double length);

/// One ring for each station, with normals. `miters` is empty, or has for each the direction in
/// which its ring is stretched into a miter, times the share by which.
Sweep sweep_profile(std::span<const Station> stations, std::span<const Vec3> miters,
                    const Shape& shape);

/// Splits the tiles and adds the caps, as the options ask.
void finish_sweep(Sweep& sweep, std::span<const Station> stations, const RopeOptions& options);

/// Says that a mesh with as few rings as it can have is still past --max-triangles.
[[noreturn]] void fail_for_triangles(int allowed, std::size_t needed);

// A moving rope has the same rows of vertices at all times. Each row is rigid and keeps its place
// on the spline, so the texture stays on the rope. A row holds a ring of the profile, or else a
// link with one vertex at its pivot.

/// The parameters of the spline at which a rope is known. It is straight between them.
struct Ruler {
    std::vector<double> parameters;
    std::vector<double> places; ///< As in a strip.
    std::vector<double> alongs; ///< Metres, in the pose that the texture is laid on.
    bool has_corners = false;   ///< Whether each of them is one, and so needs a row and a joint.
    double bound_length = 0;    ///< Of the mesh that make_rows gives.
};

/// A line with more corners than `most_corners` is taken to be smooth.
Ruler make_ruler(const Shape& shape, const Pose& bind, std::size_t most_corners);

/// A frame for each of the ruler's parameters, with +Y along the rope.
std::vector<Frame> ring_frames(const Pose& pose, const Ruler& ruler, const Shape& shape);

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
