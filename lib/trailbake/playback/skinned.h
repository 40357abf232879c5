#pragma once

#include "trailbake/curve/fit.h"
#include "trailbake/playback/baked.h"

namespace trailbake {

using JointKeys = std::vector<Probe<Transform>>;

/// As few of `keys` as keep each of `points`, given in the joint's own space, within `tolerance`.
/// That holds whether an engine joins rotations by slerp or by nlerp.
JointKeys thin_joint(const JointKeys& keys, std::span<const Vec3> points, double tolerance);

/// The same motion without the keys that only repeat their neighbours, and with each rotation on
/// the side of the one before: not every engine takes the shorter way by itself.
JointKeys without_holds(const JointKeys& keys);

/// Adds the next joint's track.
void add_track(Animation& animation, const JointKeys& keys);

/// Keeps each joint where it is at the start of each of `holds`, and then steps it to their end.
void hold_still(Animation& animation, std::span<const Span> holds);

} // namespace trailbake
