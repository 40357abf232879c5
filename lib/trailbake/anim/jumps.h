#pragma once

#include "trailbake/anim/blade.h"

namespace trailbake {

/// Where a motion breaks, sorted and apart: each step that moves the blade, and each key interval
/// that is a teleport. The blade is continuous up to the start of a jump, and from its end.
/// `with_snaps` adds the moves that take only a part of a frame, which no key on frames can follow.
std::vector<Span> find_jumps(const BladeMotion& blade, bool with_snaps);

/// Adds the first frame of the clip, or after a jump, if it is one too, as from an opening T-pose.
std::vector<Span> with_false_starts(const BladeMotion& blade, std::vector<Span> jumps);

/// The span of a step at `time`. It keeps `time` itself on the side whose pose it has.
Span around_step(const BladeMotion& blade, double time);

} // namespace trailbake
