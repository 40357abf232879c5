#pragma once

#include "trailbake/playback/options.h"
#include "trailbake/rope/moving.h"

namespace trailbake::rope {

/// Morph playback: a target for each frame, and an animation for each strand.
Baked morph_rope(const Rows& rows, std::span<const Strand> strands,
                 const PlaybackOptions& playback);

} // namespace trailbake::rope
