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

} // namespace trailbake
