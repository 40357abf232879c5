#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {

NodeProperties read_placement(const Properties& properties) {
    NodeProperties placement;
    for (std::size_t part = translation; part < part_count; ++part) {
        placement.parts[part] =
            properties.vector(part_names[part], Vec3::Constant(part == scaling ? 1 : 0));
    }
    placement.parts[rotation_order] = {properties.real(part_names[rotation_order]), 0, 0};
    placement.rotation_active = properties.integer("RotationActive", 1) != 0 &&
                                properties.integer("RotationSpaceForLimitOnly") == 0;
    return placement;
}

AxisOrder axis_order(const NodeProperties& placement) {
    constexpr std::array<AxisOrder, 6> orders{
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    const auto order = static_cast<std::uint64_t>(to_integer(placement.parts[rotation_order].x()));
    return orders[placement.rotation_active && order < orders.size() ? order : 0];
}

Transform local_transform(const NodeProperties& placement) {
    const auto& parts = placement.parts;
    Quat turn = from_euler(parts[rotation], axis_order(placement));
    if (placement.rotation_active) {
        turn =
            from_euler(parts[pre_rotation]) * turn * from_euler(parts[post_rotation]).conjugate();
    }
    const Vec3 scaled_origin = parts[scaling_offset] + parts[scaling_pivot] -
                               parts[scaling].cwiseProduct(parts[scaling_pivot]);
    return {parts[translation] + parts[rotation_offset] + parts[rotation_pivot] +
                turn * (scaled_origin - parts[rotation_pivot]),
            turn, parts[scaling]};
}

bool moves_origin(const NodeProperties& placement, Component part) {
    const auto& parts = placement.parts;
    return (part != rotation && part != scaling) || !parts[rotation_pivot].isZero() ||
           !parts[scaling_pivot].isZero() || !parts[scaling_offset].isZero();
}

Affine geometric_transform(const Properties& properties) {
    return to_matrix({properties.vector("GeometricTranslation"),
                      from_euler(properties.vector("GeometricRotation")),
                      properties.vector("GeometricScaling", Vec3::Ones())});
}

Quat from_euler(const Vec3& degrees, const AxisOrder& order) {
    Quat turn = Quat::Identity();
    for (const int axis : order) {
        if (degrees[axis] != 0) {
            turn = Eigen::AngleAxisd(degrees[axis] * degree, Vec3::Unit(axis)) * turn;
        }
    }
    return turn;
}

Vec3 to_euler(const Quat& turn, const AxisOrder& order) {
    const Mat3 matrix = turn.toRotationMatrix();
    const int first = order[0];
    const int second = order[1];
    const int third = order[2];
    const double sign = (first + 1) % 3 == second ? 1 : -1;
    const double cosine = std::hypot(matrix(first, first), matrix(second, first));
    Vec3 radians;
    radians[second] = std::atan2(-sign * matrix(third, first), cosine);
    constexpr double gimbal_lock = 1e-8;
    if (cosine > gimbal_lock) {
        radians[first] = std::atan2(sign * matrix(third, second), matrix(third, third));
        radians[third] = std::atan2(sign * matrix(second, first), matrix(first, first));
    } else {
        radians[first] = 0;
        radians[third] = std::atan2(-sign * matrix(first, second), matrix(second, second));
    }
    return radians / degree;
}

} // namespace trailbake::fbx
