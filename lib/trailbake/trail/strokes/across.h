#pragma once

#include "trailbake/anim/motion.h"

namespace trailbake {

/// A strip's directions in its bone's space. Both have length 1.
struct StripAxes {
    Vec3 across; ///< From edge to edge.
    Vec3 side;   ///< Of a cross's second strip.
};

/// Axes that lie across the travel of a `point` of the motion's first bone. They are the bone's
/// own, the least travelled first, if that keeps the strip open; otherwise they turn with the path.
std::function<StripAxes(double time)> axes_across_travel(const Motion& motion, const Vec3& point,
                                                         double width);

} // namespace trailbake
