#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/rope/lines.h"
#include "trailbake/rope/rows.h"

namespace trailbake::rope {

/// Skins the rows, with an animation for each strand. `needs` is as survey_spans gives it.
Baked skin_rope(const Rows& rows, std::span<const double> needs, const CentreLines& lines,
                const RopeRequest& request);

} // namespace trailbake::rope
