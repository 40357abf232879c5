#pragma once

#include "trailbake/curve/fit.h"
#include "trailbake/playback/baked.h"

#include <functional>

namespace trailbake {

using JointKeys = std::vector<Probe<Transform>>;

/// Keys that follow `at(time)` so that each of `points`, given in the joint's own space, stays
/// within `tolerance`. That holds whether an engine joins rotations by slerp or by nlerp.
JointKeys fit_joint(std::span<const Break> breaks, const std::function<Transform(double)>& at,
                    std::span<const Vec3> points, double tolerance);

/// The same motion without the keys that only repeat their neighbours, and with each rotation on
/// the side of the one before: not every engine takes the shorter way by itself.
JointKeys without_holds(const JointKeys& keys);

/// Adds the next joint's track.
void add_track(Animation& animation, const JointKeys& keys);

/// Adds keys that several joints will follow, and returns the index of the first.
std::size_t add_shared_keys(Animation& animation, const JointKeys& keys);

/// Adds the next joint's track: the shared `keys`, played `delay` seconds late. Where the
/// animation starts and ends, at -delay and at duration - delay, they must have a key or hold.
void add_delayed_track(Animation& animation, const JointKeys& keys, std::size_t first_key,
                       double delay);

/// Moves a control point so that the B-spline passes through the path and not inside it.
inline Vec3 spline_control(const Vec3& before, const Vec3& point, const Vec3& after) {
    return point + ((point - before) + (point - after)) / 6;
}

} // namespace trailbake
