#pragma once

#include "trailbake/core/lists.h"

#include <Eigen/Core>
#include <Eigen/Geometry>

#include <cmath>
#include <numbers>

/// Marks a function that a bake spends much of its time in. In a file as large as a module, g++
/// stops inlining Eigen's expressions, and this makes it go on. Results do not change.
#if defined(__GNUC__) && !defined(__clang__)
#define TRAILBAKE_HOT [[gnu::flatten]]
#else
#define TRAILBAKE_HOT
#endif

namespace trailbake {

using Vec2 = Eigen::Vector2d;
using Vec3 = Eigen::Vector3d;
using Vec4 = Eigen::Vector4d;
using Mat3 = Eigen::Matrix3d;
using Quat = Eigen::Quaterniond;
using Affine = Eigen::AffineCompact3d;
using Box = Eigen::AlignedBox3d;

constexpr double degree = std::numbers::pi / 180; ///< In radians.

/// Scale, then rotation, then translation. The rotation has unit length.
struct Transform {
    Vec3 translation = Vec3::Zero();
    Quat rotation = Quat::Identity();
    Vec3 scale = Vec3::Ones();
};

inline double saturate(double value) {
    return std::clamp(value, 0.0, 1.0);
}

/// 0 below 0, 1 above 1, and level at both ends.
inline double smoothstep(double value) {
    const double fraction = saturate(value);
    return fraction * fraction * (3 - 2 * fraction);
}

inline double mix(double from, double to, double fraction) {
    return from + (to - from) * fraction;
}

/// By components, since in a large file g++ stops inlining Eigen's expressions.
inline Vec3 mix(const Vec3& from, const Vec3& to, double fraction) {
    return {mix(from.x(), to.x(), fraction), mix(from.y(), to.y(), fraction),
            mix(from.z(), to.z(), fraction)};
}

/// Sums in one order. Eigen's own `dot` has another in each version, and so gives other bytes.
template <class Left, class Right>
double dot(const Eigen::MatrixBase<Left>& left, const Eigen::MatrixBase<Right>& right) {
    return left.cwiseProduct(right).sum();
}

inline double dot(const Quat& left, const Quat& right) {
    return dot(left.coeffs(), right.coeffs());
}

inline double distance(const Vec3& from, const Vec3& to) {
    const double x = to.x() - from.x();
    const double y = to.y() - from.y();
    const double z = to.z() - from.z();
    return std::sqrt(x * x + y * y + z * z);
}

/// The share of the way from `from` to `to` at which that segment is nearest to `point`.
inline double nearest_fraction(const Vec3& point, const Vec3& from, const Vec3& to) {
    const auto product = [&](const Vec3& left, const Vec3& right) {
        return (left.x() - from.x()) * (right.x() - from.x()) +
               (left.y() - from.y()) * (right.y() - from.y()) +
               (left.z() - from.z()) * (right.z() - from.z());
    };
    const double squared_length = product(to, to);
    return squared_length > 0 ? saturate(product(point, to) / squared_length) : 0;
}

inline double distance_to_segment(const Vec3& point, const Vec3& from, const Vec3& to) {
    return distance(point, mix(from, to, nearest_fraction(point, from, to)));
}

/// `rotation` or its negative, whichever is the shorter way from `reference`.
inline Quat on_side_of(const Quat& reference, const Quat& rotation) {
    return dot(reference, rotation) < 0 ? Quat(-rotation.coeffs()) : rotation;
}

/// Turns at a constant rate along the arc between the two quaternions as given, long or short.
Quat slerp_as_given(const Quat& from, const Quat& to, double fraction);

/// Turns at a constant rate, the shorter way.
inline Quat slerp(const Quat& from, const Quat& to, double fraction) {
    return slerp_as_given(from, on_side_of(from, to), fraction);
}

/// The smallest rotation that takes one unit vector to another.
Quat rotation_between(const Vec3& from, const Vec3& to);

/// The rotation with +Y along `y_axis` and +X as near to `x_hint` as that allows.
Quat rotation_from_axes(const Vec3& y_axis, const Vec3& x_hint);

/// Joins two keys as glTF's LINEAR does: lerp, slerp, lerp.
Transform mix(const Transform& from, const Transform& to, double fraction);

Affine to_matrix(const Transform& transform);

/// Shear is lost. A mirror becomes a negative X scale.
Transform to_transform(const Affine& matrix);

/// The length of each axis.
Vec3 axis_lengths(const Affine& matrix);

/// The number as it is written to a file. Rounding noise around 0 becomes 0, so that it cannot
/// differ between machines. Throws for a number that a float cannot hold.
float narrow(double value);
Vec3 narrow(const Vec3& vector);

} // namespace trailbake
