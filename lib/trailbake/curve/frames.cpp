#include "trailbake/curve/frames.h"

namespace trailbake {
namespace {

/// A vector shorter than this is rounding noise.
constexpr double no_direction = 1e-10;

Vec3 reflect(const Vec3& vector, const Vec3& mirror_normal) {
    return vector - mirror_normal * (2 * dot(mirror_normal, vector));
}

/// A cubic whose slope is zero at its end still leaves toward its next distinct control point.
Vec3 leaving(const Vec3& end, const Vec3& first, const Vec3& second, const Vec3& third) {
    return unit_or(first - end, unit_or(second - end, unit_or(third - end, Vec3::Zero())));
}

/// The normal of `from`, carried without twist to the place and tangent of `to`.
// Wang, Juettler, Zheng and Liu, "Computation of Rotation Minimizing Frames": double reflection.
Vec3 carry_normal(const Station& from, const Station& to) {
    const Vec3 chord = unit_or(to.position - from.position, from.tangent);
    const Vec3 normal = reflect(from.normal, chord);
    const Vec3 second_mirror = to.tangent - reflect(from.tangent, chord);
    return perpendicular(to.tangent, reflect(normal, unit_or(second_mirror, Vec3::Zero())));
}

} // namespace

std::vector<double> arc_lengths(std::span<const Vec3> points) {
    std::vector<double> lengths(points.size());
    for (std::size_t index = 1; index < points.size(); ++index) {
        lengths[index] = lengths[index - 1] + distance(points[index - 1], points[index]);
    }
    return lengths;
}

Vec3 unit_or(const Vec3& vector, const Vec3& otherwise) {
    const double length = vector.norm();
    return length > no_direction ? Vec3(vector / length) : otherwise;
}

Vec3 perpendicular(const Vec3& axis, const Vec3& hint) {
    const Vec3 across = hint - axis * dot(hint, axis);
    // Nearer to the axis than this, what is left of the hint is mostly its rounding error.
    constexpr double least_sine = 1e-6;
    return across.norm() > least_sine * hint.norm() ? across.normalized() : axis.unitOrthogonal();
}

double angle_between(const Vec3& from, const Vec3& to) {
    return std::atan2(from.cross(to).norm(), dot(from, to));
}

double roll_between(const Vec3& axis, const Vec3& from, const Vec3& to) {
    return std::atan2(dot(axis, from.cross(to)), dot(from, to) - dot(from, axis) * dot(to, axis));
}

std::array<Vec3, 2> tangents_at(const Spline& spline, double parameter, bool closed) {
    if (parameter != std::floor(parameter)) {
        const Vec3 tangent = unit_or(slope_at(spline, parameter), Vec3::Zero());
        return {tangent, tangent};
    }
    const auto knot = static_cast<std::size_t>(parameter);
    const std::size_t count = spline.spans.size();
    const std::array<Vec3, 4>& before = spline.spans[(knot + count - 1) % count];
    const std::array<Vec3, 4>& after = spline.spans[knot % count];
    const Vec3 in = -leaving(before[3], before[2], before[1], before[0]);
    const Vec3 out = leaving(after[0], after[1], after[2], after[3]);
    if (!closed && knot % count == 0) {
        return knot == 0 ? std::array{out, out} : std::array{in, in};
    }
    return {in, out};
}

void minimise_rotation(std::span<Station> stations, const Vec3& hint) {
    stations[0].normal = perpendicular(stations[0].tangent, hint);
    for (std::size_t index = 1; index < stations.size(); ++index) {
        stations[index].normal = carry_normal(stations[index - 1], stations[index]);
    }
}

Vec3 rolled_toward(const Station& station, const Vec3& direction, double allowance) {
    // Within 30 degrees of the direction, a small wobble would swing the normal far around.
    constexpr double sure_sine = 0.5;
    // Of the roll: within about 15 degrees of a right angle, the two ways compete.
    constexpr double sure_cosine = 0.25;
    const Vec3 facing = perpendicular(station.tangent, direction);
    const double cosine = dot(facing, station.normal);
    const double most =
        allowance * smoothstep(station.tangent.cross(direction.normalized()).norm() / sure_sine) *
        saturate(std::abs(cosine) / sure_cosine);
    const double roll =
        roll_between(station.tangent, station.normal, cosine < 0 ? Vec3(-facing) : facing);
    return Eigen::AngleAxisd(std::clamp(roll, -most, most), station.tangent) * station.normal;
}

void face_toward(std::span<Station> stations, const Vec3& hint, const Vec3& direction,
                 double twist_length) {
    constexpr double twist = 0.5; // Radians for each `twist_length`.
    stations[0].normal = perpendicular(stations[0].tangent, hint);
    stations[0].normal = rolled_toward(stations[0], direction, twist);
    for (std::size_t index = 1; index < stations.size(); ++index) {
        const Station& before = stations[index - 1];
        Station& station = stations[index];
        // A level road that turns on a slope has to twist with the turn, however sharp that is.
        const double room = distance(before.position, station.position) / twist_length +
                            angle_between(before.tangent, station.tangent);
        station.normal = carry_normal(before, station);
        station.normal = rolled_toward(station, direction, twist * room);
    }
}

void close_twist(std::span<Station> stations) {
    const Station last = stations.back();
    const double leftover = roll_between(last.tangent, last.normal, stations.front().normal);
    for (Station& station : stations) {
        const double roll = leftover * station.along / last.along;
        station.normal = Eigen::AngleAxisd(roll, station.tangent) * station.normal;
    }
}

Vec3 plane_normal(std::span<const Vec3> points) {
    Vec3 centre = Vec3::Zero();
    for (const Vec3& point : points) {
        centre += (point - points[0]) / static_cast<double>(points.size());
    }
    Mat3 scatter = Mat3::Zero();
    for (const Vec3& point : points) {
        const Vec3 offset = point - points[0] - centre;
        scatter += offset * offset.transpose();
    }
    if (scatter.trace() == 0) {
        return Vec3::UnitZ();
    }
    // Inverse iteration. Unlike a choice among eigenvectors, it does not hang on rounding.
    // A spread under a thousandth of the length, whose square this is, counts as a straight line.
    constexpr double straight = 1e-6;
    const Mat3 inverse = (scatter / scatter.trace() + Mat3::Identity() * straight).inverse();
    const Vec3 preference(0.81, 0.9, 1); // Breaks ties toward Z, and then Y.
    Eigen::Index axis = 0;
    inverse.diagonal().cwiseProduct(preference).maxCoeff(&axis);
    return (inverse * (inverse * inverse.col(axis))).normalized();
}

Transform to_transform(const Station& station) {
    return {station.position,
            rotation_from_axes(station.tangent, station.tangent.cross(station.normal))};
}

} // namespace trailbake
