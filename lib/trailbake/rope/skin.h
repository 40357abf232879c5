#pragma once

#include "trailbake/rope/moving.h"

namespace trailbake::rope {

/// Skins the rows, with an animation for each strand. `joints` counts those that move the rope.
/// Without it there are as many as hold the tolerance and keep the rope's width.
Baked skin_rope(const Rows& rows, const Pose& bind, std::span<const Strand> strands,
                std::optional<int> joints);

} // namespace trailbake::rope
