#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/trail/setup.h"

namespace trailbake {

/// The swept line at one moment.
struct Blade {
    Vec3 base;
    Vec3 tip;
    /// From the middle to the edge of a cross. A ribbon's is a hair long, and only fixes its roll.
    Vec3 side;
    /// In a mesh with a streak: the length of one unit across the blade, as a share of its own.
    double streak = 0;
};

/// The length of `side` as a share of the blade's. A ribbon's is too short to count in any error.
inline double side_share(const BladeOptions& options) {
    return options.profile == TrailProfile::cross ? 0.5 : 1e-5;
}

inline Blade mix(const Blade& from, const Blade& to, double fraction) {
    return {mix(from.base, to.base, fraction), mix(from.tip, to.tip, fraction),
            mix(from.side, to.side, fraction), mix(from.streak, to.streak, fraction)};
}

/// No point of one blade is farther than this from the same point of the other.
inline double distance(const Blade& from, const Blade& to) {
    const Vec3 base = to.base - from.base;
    const Vec3 tip = to.tip - from.tip;
    return std::max(std::sqrt(std::max(base.squaredNorm(), tip.squaredNorm())),
                    (base + tip).norm() / 2 + distance(from.side, to.side));
}

inline double length_of(const Blade& blade) {
    return distance(blade.base, blade.tip);
}

/// A point of a blade whose base is (0, 0) and whose tip is (0, 1); x runs along its side.
inline Vec3 point_in_plane(const Blade& blade, const Vec2& place) {
    return mix(blade.base, blade.tip, place.y()) + blade.side * (2 * place.x());
}

/// The same for a vertex of the mesh, which in a streak's fins also has a z.
Vec3 point_on(const Blade& blade, const Vec3& place);

/// Shrinks a blade to `width` of its size, about the point `pivot` of the way to its tip.
Blade narrowed(const Blade& blade, double width, double pivot);

/// A blade over one clip.
struct BladeMotion {
    Motion motion; ///< Its first bone holds the blade.
    int bone = no_node;
    std::function<Blade(double time)> at;
};

/// Throws for a blade that never has a length.
BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup, int space);

/// A bone's origin, as a blade of no length.
BladeMotion make_point_motion(const Rig& rig, const Clip& clip, int bone, int space);

} // namespace trailbake
