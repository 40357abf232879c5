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

/// As few of `keys` as hold the tolerance in the same way.
JointKeys thin_joint(const JointKeys& keys, std::span<const Vec3> points, double tolerance);

/// The same motion without the keys that only repeat their neighbours, and with each rotation on
/// the side of the one before: not every engine takes the shorter way by itself.
JointKeys without_holds(const JointKeys& keys);

/// Adds the next joint's track.
void add_track(Animation& animation, const JointKeys& keys);

} // namespace trailbake
