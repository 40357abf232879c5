#pragma once

#include "trailbake/curve/smoothing.h"

namespace trailbake {

/// A place on a curve, with a frame. The tangent and the normal are perpendicular unit vectors.
struct Station {
    Vec3 position = Vec3::Zero();
    Vec3 tangent = Vec3::UnitY();
    Vec3 normal = Vec3::UnitZ();
    double along = 0; ///< Metres from the start.
};

/// The length of the polyline up to each of its points.
std::vector<double> arc_lengths(std::span<const Vec3> points);

/// `vector` at unit length, or `otherwise` if it is too short to have a direction.
Vec3 unit_or(const Vec3& vector, const Vec3& otherwise);

/// The unit vector at a right angle to the unit vector `axis` that is nearest to `hint`.
Vec3 perpendicular(const Vec3& axis, const Vec3& hint);

/// Radians from 0 to pi.
double angle_between(const Vec3& from, const Vec3& to);

/// The turn about the unit vector `axis` that takes `from` toward `to`: radians from -pi to pi.
double roll_between(const Vec3& axis, const Vec3& from, const Vec3& to);

/// The directions in which a spline arrives at a parameter and leaves it. They differ at a corner.
/// Each is zero where the spline stands still.
std::array<Vec3, 2> tangents_at(const Spline& spline, double parameter, bool closed = false);

/// Sets every normal: the first as near to `hint` as it can be, and the others carried from it.
void minimise_rotation(std::span<Station> stations, const Vec3& hint);

/// The station's normal, rolled by at most `allowance` radians toward `direction` or its opposite,
/// whichever is nearer. It changes smoothly with all three, so it rolls less where the tangent is
/// near `direction`, and not at all where both ways are as near.
Vec3 rolled_toward(const Station& station, const Vec3& direction, double allowance);

/// As minimise_rotation, but rolls toward `direction`, or toward its opposite where the curve has
/// turned over, as in a vertical loop. Over `twist_length` a straight piece twists by at most half
/// a radian, so a ribbon of that width cannot pinch.
void face_toward(std::span<Station> stations, const Vec3& hint, const Vec3& direction,
                 double twist_length);

/// For a closed curve, whose last station repeats its first: spreads the twist between those two
/// over the whole length, so that they agree.
void close_twist(std::span<Station> stations);

/// The normal of the plane that fits the points best. Of those that fit a straight line, it is
/// the one toward +Z, or else toward +Y.
Vec3 plane_normal(std::span<const Vec3> points);

/// +Y along the tangent and +Z along the normal.
Transform to_transform(const Station& station);

} // namespace trailbake
