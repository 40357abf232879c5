#pragma once

#include "trailbake/rope/profile.h"

namespace trailbake::rope {

/// A moving rope has the same rows of vertices at all times. Each row is rigid and sits at a fixed
/// parameter of the spline, so the texture stays on the rope. A row holds a ring of the profile,
/// or else a link with one vertex at its pivot.
struct Rows {
    const Shape& shape;
    std::vector<double> parameters;
    std::vector<double> alongs; ///< In the bind pose.
    Mesh mesh;                  ///< Each vertex is in the frame of its row.
    std::vector<std::size_t> row_of_vertex;
    std::vector<Vec3> profile;      ///< As profile_points gives it. For links, only the origin.
    std::vector<std::size_t> rings; ///< For each row, the vertex at the profile's first point.
    std::size_t first_piece = 0;    ///< The vertices from here on are of --link and --end.
};

/// For each span of the spline, how many even pieces hold the tolerance in every pose. They are
/// not rounded.
std::vector<double> survey_spans(const Shape& shape, std::span<const Strand> strands);

/// The parameters that cut the spline into `count` pieces, most where `needs` is greatest. If there
/// are enough, every whole number is one.
std::vector<double> spread_pieces(std::span<const double> needs, std::size_t count);

/// As many rows as `needs` or the options ask, within the limits. `max_triangles` includes the
/// triangle that a writer adds to set the bounds.
Rows make_rows(const Shape& shape, const Pose& bind, std::span<const double> needs,
               std::size_t most_pieces, std::optional<int> max_triangles);

/// The links of --link along one pose, and the --end.
Rows link_rows(const Shape& shape, const Pose& bind);

/// The mesh when its rows have these frames.
Mesh posed_mesh(const Rows& rows, std::span<const Transform> frames);

} // namespace trailbake::rope
