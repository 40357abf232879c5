#pragma once

#include "trailbake/playback/baked.h"

#include <span>

namespace trailbake {

/// Gives some vertices at a time, by glTF's own arithmetic. `parent` is the matrix of
/// `baked.parent` then.
using Decoder = std::function<std::vector<Vec3>(double time, const Affine& parent)>;

/// The decoder refers to its arguments.
Decoder make_decoder(const Baked& baked, const Animation& animation,
                     std::span<const std::uint32_t> vertices);

/// One joint's transform at `time`, in its parent's space.
Transform decode_joint(const Animation& animation, std::size_t joint, double time);

} // namespace trailbake
