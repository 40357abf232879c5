#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/profile.h"

namespace trailbake::rope {

/// A moving rope has the same rows of vertices at all times. Each row is rigid and sits at a fixed
/// parameter of the spline, so the texture stays on the rope.
struct Rows {
    const Shape& shape;
    std::vector<double> parameters;
    std::vector<double> alongs;  ///< In the bind pose.
    std::vector<Transform> bind; ///< The frame of each row in the bind pose.
    Mesh mesh;                   ///< In the bind pose, with normals.
    std::vector<std::size_t> row_of_vertex;
    std::vector<Vec3> local_points; ///< Each vertex in the frame of its row.
};

/// Enough rows for every pose of every strand.
Rows make_rows(const Shape& shape, const Pose& bind, std::span<const Strand> strands);

std::vector<Station> row_stations(const Rows& rows, const Spline& spline, const Vec3& normal);

/// The frames of the rows. A flat ribbon's are scaled into a miter at each corner.
std::vector<Transform> row_frames(const Rows& rows, const Spline& spline,
                                  std::span<const Station> stations);
std::vector<Transform> row_frames(const Rows& rows, const Pose& pose);

/// Where the vertices belong when the rows have these frames.
std::vector<Vec3> posed_vertices(const Rows& rows, std::span<const Transform> frames);

/// How far played vertices are from where they belong.
struct Misfit {
    double distance = 0; ///< Of the worst vertex, in metres.
    double start = 0;    ///< Of the centre of the first ring, in metres.
    double width = 0;    ///< Of the worst ring, as a share of its true width.
    double length = 0;   ///< Not a misfit: the played length of the centre line.
};

Misfit misfit_of(const Rows& rows, std::span<const Transform> frames, std::span<const Vec3> played);

} // namespace trailbake::rope
