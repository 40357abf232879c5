#pragma once

#include "trailbake/core/math.h"

#include <vector>

namespace trailbake {

/// One point of the cross-section, the same in every ring.
struct Column {
    double v = 0;
    bool joined = true; ///< To the column before it. A cross is two runs of joined columns.
};

struct Ring {
    std::vector<Vec3> points; ///< One for each column.
    double u = 0;
    double birth = 0;               ///< Seconds.
    Vec4 color = Vec4::Ones();      ///< Linear.
    bool joined = true;             ///< To the ring before it.
    std::vector<Vec3> normals;      ///< One for each column, or none for an unlit mesh.
    Vec3 direction = Vec3::UnitX(); ///< Of rising u, which gives the tangents.
    double along = 0;               ///< Metres from the first ring.
    std::vector<double> opacities;  ///< One for each column, or none. They multiply `color`.
};

/// A trail sweeps a blade through time, and a rope sweeps a profile along its length. After this
/// type nothing knows which it was.
struct Sweep {
    std::vector<Column> columns;
    std::vector<Ring> rings;
    bool timed = false; ///< Whether births mean anything.
};

} // namespace trailbake
