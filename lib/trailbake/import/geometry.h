#pragma once

#include "trailbake/core/math.h"

#include <vector>

namespace trailbake {

struct BladeLine {
    Vec3 base;
    Vec3 tip;
};

struct BladeShape {
    /// From the guard, or else from where the shaft widens into a head, or else from the origin, to
    /// the far end of the long axis. A scythe's runs from the shaft out to its point.
    BladeLine line;
    /// On the handle, with +Y toward that end and +X toward the cutting edge.
    Affine grip = Affine::Identity();
    double length = 0; ///< Of the whole weapon.
};

/// Three points for each triangle.
using Triangles = std::vector<Vec3>;

/// Of a weapon that is held near the origin.
BladeShape measure_blade(const Triangles& weapon);

} // namespace trailbake
