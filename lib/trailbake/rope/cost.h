#pragma once

#include "trailbake/rope/rope.h"

namespace trailbake::rope {

/// Hz: the rate of a skin's keys if they lie on frames, and otherwise the clip's.
double frame_rate_of(const RopeRequest& request, double clip_rate);

/// How the rope is played if it moves.
Playback form_of(const RopeRequest& request);

/// The morph targets that all the clips share. JSON, which no engine plays, by default gets as many
/// as its length needs.
std::size_t target_budget(const RopeRequest& request, std::span<const Clip> clips);

/// Refuses what is too long for its form. Call it before any of that is simulated.
void check_cost(const RopeRequest& request, std::span<const Clip> clips);

} // namespace trailbake::rope
