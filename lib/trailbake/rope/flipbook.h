#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/lines.h"
#include "trailbake/rope/rows.h"

namespace trailbake::rope {

/// Morph playback: a target for each frame, and an animation for each strand. The strands share
/// `max_targets` by their lengths.
Baked morph_rope(const Rows& rows, const CentreLines& lines, std::size_t max_targets);

} // namespace trailbake::rope
