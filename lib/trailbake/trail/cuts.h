#pragma once

#include "trailbake/trail/blade.h"

namespace trailbake {

/// The spans of the clip in which nothing is drawn, sorted and apart: the user's cuts, each step
/// that moves the blade, and each key interval that is a teleport. The blade is continuous up to
/// the start of a cut, and from its end. A strip that `moves` cannot follow a snap that takes only
/// a part of a frame, so that is a cut too.
std::vector<Span> find_cuts(const BladeMotion& blade, const Timing& options, bool moves = false);

} // namespace trailbake
