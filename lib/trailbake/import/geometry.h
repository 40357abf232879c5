#pragma once

#include "trailbake/anim/rig.h"

#include <vector>

namespace trailbake {

/// Triangles that move as one with a node of the rig.
struct RigidPart {
    int node = no_node;       ///< The points are in its space.
    std::vector<Vec3> points; ///< Three for each triangle.
};

struct BladeLine {
    Vec3 base;
    Vec3 tip;
};

/// The striking part of a weapon that is held near the origin: from the guard, or else from where
/// the shaft widens into a head, or else from the grip, to the far end of its long axis. A blade
/// that stands out to one side, as a scythe's does, runs from the shaft out to its point.
BladeLine measure_blade(const RigidPart& weapon);

} // namespace trailbake
