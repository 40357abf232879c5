#pragma once

#include "trailbake/anim/motion.h"

// Animation "on twos" holds each pose for a few frames, and then steps to the next.

namespace trailbake {

/// Each such hold, up to its step. Sorted. Fewer than three steps in a row are jumps.
std::vector<Span> find_holds(const Motion& motion);

/// The clip as it would be with straight in-betweens across these holds.
Clip with_inbetweens(const Clip& clip, const std::vector<Span>& holds);

} // namespace trailbake
