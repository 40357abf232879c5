#pragma once

#include "trailbake/core/fail.h"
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

/// Throws if the frames that cannot be left out are more than the budget.
void check_frame_count(std::size_t needed, std::size_t budget);

/// Holds every frame, in the space of the keys.
Box morph_bounds(const Baked& baked);

/// Adds a frame to the last animation: the whole mesh at `time`. Frames come in order.
/// `normals` is empty for an unlit mesh.
void add_frame(Baked& baked, double time, const std::vector<Vec3>& positions,
               const std::vector<Vec3>& normals = {});

/// Gives some vertices at a time, by glTF's own arithmetic. `parent` is the matrix of
/// `baked.parent` then.
using Decoder = std::function<std::vector<Vec3>(double time, const Affine& parent)>;

/// The decoder refers to its arguments.
Decoder make_decoder(const Baked& baked, const Animation& animation,
                     std::span<const std::uint32_t> vertices);

/// One joint's transform at `time`, in its parent's space.
Transform decode_joint(const Animation& animation, std::size_t joint, double time);

} // namespace trailbake
