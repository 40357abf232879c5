#pragma once

#include "trailbake/rope/mesh/path.h"

namespace trailbake::rope {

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
