#pragma once

#include "trailbake/anim/blade.h"
#include "trailbake/trail/setup.h"

namespace trailbake {

/// The length of `side` as a share of the blade's. A ribbon's is too short to count in any error.
inline double side_share(const BladeOptions& options) {
    return options.profile == TrailProfile::cross ? 0.5 : 1e-5;
}

/// A point of a blade whose base is (0, 0) and whose tip is (0, 1); x runs along its side.
inline Vec3 point_in_plane(const Blade& blade, const Vec2& place) {
    return mix(blade.base, blade.tip, place.y()) + blade.side * (2 * place.x());
}

/// The same for a vertex of the mesh, which in a streak's fins also has a z.
Vec3 point_on(const Blade& blade, const Vec3& place);

/// Shrinks a blade to `width` of its size, about the point `pivot` of the way to its tip.
Blade narrowed(const Blade& blade, double width, double pivot);

BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup, int space);

/// At any time of its clip.
bool has_length(const BladeMotion& blade);

/// A bone's origin, as a blade of no length.
BladeMotion make_point_motion(const Rig& rig, const Clip& clip, int bone, int space);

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
