#include "trailbake/core/math.h"

#include "trailbake/core/fail.h"

#include <limits>

namespace trailbake {
namespace {

/// Below this a length is rounding noise, and has no direction.
constexpr double noise = 1e-12;

/// The cosine of the widest arc, about 8 degrees, for which the series below is exact in double.
constexpr double series_cosine = 0.99;

/// sin(fraction * angle) / sin(angle): Eberly, "A Fast and Accurate Algorithm for Computing SLERP".
double slerp_weight(double cosine, double fraction) {
    double sum = 1;
    for (const double term : {6, 5, 4, 3, 2, 1}) {
        sum = 1 + (fraction * fraction - term * term) * (1 / (term * (2 * term + 1))) *
                      (cosine - 1) * sum;
    }
    return fraction * sum;
}

} // namespace

TRAILBAKE_HOT Quat slerp_as_given(const Quat& from, const Quat& to, double fraction) {
    const double cosine = dot(from, to);
    if (cosine > series_cosine) {
        return Quat(from.coeffs() * slerp_weight(cosine, 1 - fraction) +
                    to.coeffs() * slerp_weight(cosine, fraction));
    }
    const Vec4 across = to.coeffs() - from.coeffs() * cosine;
    const double sine = across.norm();
    if (sine < noise) {
        return from;
    }
    const double angle = std::atan2(sine, cosine) * fraction;
    return Quat(from.coeffs() * std::cos(angle) + across * (std::sin(angle) / sine));
}

Quat rotation_between(const Vec3& from, const Vec3& to) {
    const Vec3 sum = from + to;
    const Vec3 half_way = sum.norm() > std::sqrt(noise) ? sum.normalized() : from.unitOrthogonal();
    const Vec3 axis = from.cross(half_way);
    return {dot(from, half_way), axis.x(), axis.y(), axis.z()};
}

TRAILBAKE_HOT Quat rotation_from_axes(const Vec3& y_axis, const Vec3& x_hint) {
    const Vec3 y = y_axis.norm() > noise ? y_axis.normalized() : Vec3::UnitY();
    const Vec3 across = x_hint - y * dot(x_hint, y);
    const Vec3 x = across.squaredNorm() > noise ? across.normalized() : y.unitOrthogonal();
    Mat3 axes;
    axes << x, y, x.cross(y);
    return Quat(axes).normalized();
}

TRAILBAKE_HOT Transform mix(const Transform& from, const Transform& to, double fraction) {
    return {mix(from.translation, to.translation, fraction),
            slerp(from.rotation, to.rotation, fraction), mix(from.scale, to.scale, fraction)};
}

TRAILBAKE_HOT Affine to_matrix(const Transform& transform) {
    Affine matrix;
    matrix.linear() = transform.rotation.toRotationMatrix() * transform.scale.asDiagonal();
    matrix.translation() = transform.translation;
    return matrix;
}

TRAILBAKE_HOT Transform to_transform(const Affine& matrix) {
    const double mirror = matrix.linear().determinant() < 0 ? -1 : 1;
    const Vec3 x_axis = matrix.linear().col(0).normalized() * mirror;
    const Vec3 y_axis = matrix.linear().col(1).normalized();
    return {matrix.translation(), rotation_from_axes(y_axis, x_axis),
            axis_lengths(matrix).cwiseProduct(Vec3(mirror, 1, 1))};
}

Vec3 axis_lengths(const Affine& matrix) {
    return matrix.linear().colwise().norm();
}

float narrow(double value) {
    if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
        fail("the result holds the number {}. Check the input for extreme scales or keys", value);
    }
    return std::abs(value) < noise ? 0.0F : static_cast<float>(value);
}

Vec3 narrow(const Vec3& vector) {
    return {narrow(vector.x()), narrow(vector.y()), narrow(vector.z())};
}

} // namespace trailbake
