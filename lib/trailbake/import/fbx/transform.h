#pragma once

#include "trailbake/import/fbx/document.h"

#include <array>

namespace trailbake::fbx {

/// The properties that place a node, any of which may have curves. Angles are degrees.
/// `rotation_order` is first, because blending layers of rotation needs its value.
enum Component : std::size_t {
    rotation_order,
    translation,
    rotation_offset,
    rotation_pivot,
    pre_rotation,
    rotation,
    post_rotation,
    scaling_offset,
    scaling_pivot,
    scaling,
    part_count
};

constexpr std::array<std::string_view, part_count> part_names{
    "RotationOrder", "Lcl Translation", "RotationOffset", "RotationPivot", "PreRotation",
    "Lcl Rotation",  "PostRotation",    "ScalingOffset",  "ScalingPivot",  "Lcl Scaling"};

/// The axes in the order that they turn: {0, 1, 2} is Rz * Ry * Rx.
using AxisOrder = std::array<int, 3>;

struct NodeProperties {
    std::array<Vec3, part_count> parts; ///< By Component. `rotation_order` uses only X.
    bool rotation_active = true;        ///< Whether the order, pre- and post-rotation count.
};

/// With no properties, a node that has no pivots or offsets and turns about X, Y and then Z.
NodeProperties read_placement(const Properties& properties = {});

AxisOrder axis_order(const NodeProperties& placement);

/// The whole chain of offsets and pivots, which always collapses to one scale, turn and move.
Transform local_transform(const NodeProperties& placement);

/// Whether a change in `part` can change the local translation.
bool moves_origin(const NodeProperties& placement, Component part);

/// What moves a node's mesh but not its children.
Affine geometric_transform(const Properties& properties);

Quat from_euler(const Vec3& degrees, const AxisOrder& order = {0, 1, 2});
Vec3 to_euler(const Quat& turn, const AxisOrder& order);

} // namespace trailbake::fbx
