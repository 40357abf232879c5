#pragma once

#include "trailbake/anim/motion.h"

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

/// A blade over one clip.
struct BladeMotion {
    Motion motion; ///< Its first bone holds the blade.
    int bone = no_node;
    std::function<Blade(double time)> at;
};

/// Where a motion breaks, sorted and apart: each step that moves the blade, and each key interval
/// that is a teleport. The blade is continuous up to the start of a jump, and from its end.
/// `with_snaps` adds the moves that take only a part of a frame, which no key on frames can follow.
std::vector<Span> find_jumps(const BladeMotion& blade, bool with_snaps);

/// Adds the first frame of the clip, or after a jump, if it is one too, as from an opening T-pose.
std::vector<Span> with_false_starts(const BladeMotion& blade, std::vector<Span> jumps);

/// The span of a step at `time`. It keeps `time` itself on the side whose pose it has.
Span around_step(const BladeMotion& blade, double time);

} // namespace trailbake
