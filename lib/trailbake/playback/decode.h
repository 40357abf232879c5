#pragma once

#include "trailbake/playback/baked.h"

#include <span>

namespace trailbake {

/// Where the given vertices are at `time`, by glTF's own arithmetic, in the space of
/// `baked.parent`.
std::vector<Vec3> decode_vertices(const Baked& baked, const Animation& animation, double time,
                                  std::span<const std::uint32_t> vertices);

/// One joint's transform at `time`, in its parent's space.
Transform decode_joint(const Animation& animation, std::size_t joint, double time);

} // namespace trailbake
