#pragma once

#include "trailbake/core/math.h"
#include "trailbake/curve/options.h"

#include <array>
#include <span>

namespace trailbake {

/// One cubic for each pair of points, as its four Bezier control points. The parameter runs from
/// 0 to the number of spans, and is i at the start of span i.
struct Spline {
    std::vector<std::array<Vec3, 4>> spans;
};

/// Needs two points or more; neighbours may coincide. An open spline of any kind starts on the
/// first point and ends on the last. A closed one has one more span, back to the first.
/// `tension` shortens the tangents: 0 leaves them, and 1 gives straight lines.
Spline make_spline(std::span<const Vec3> points, SplineKind kind, double tension = 0,
                   bool closed = false);

Vec3 point_at(const Spline& spline, double parameter);

/// The derivative by the parameter. It can be zero.
Vec3 slope_at(const Spline& spline, double parameter);

} // namespace trailbake
