#pragma once

#include "trailbake/anim/rig.h"

#include <array>
#include <vector>

namespace trailbake {

/// A vertex with this much of its weight on one bone is rigid. Weights are often stored in a byte.
constexpr double rigid_weight = 0.99;

/// Triangles that move as one with a node of the rig.
struct RigidPart {
    int node = no_node; ///< The points are in its space.
    std::vector<Vec3> points;
    std::vector<std::array<std::size_t, 3>> triangles;
};

/// Throws the error for a mesh whose vertices do not all follow one bone.
[[noreturn]] void fail_not_rigid();

struct BladeLine {
    Vec3 base;
    Vec3 tip;
};

/// The striking part of a weapon that is held near the origin: from the guard, or else from where
/// the shaft widens into a head, or else from the grip, to the far end of its long axis.
BladeLine measure_blade(const RigidPart& weapon);

} // namespace trailbake
