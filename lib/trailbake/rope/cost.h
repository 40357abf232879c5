#pragma once

#include "trailbake/rope/rope.h"

namespace trailbake::rope {

/// In the whole skin, when keys lie on frames. Engines on phones take 75 for one mesh.
constexpr int default_joints = 48;

/// Hz: the rate of a skin's keys if they lie on frames, and otherwise the clip's.
double frame_rate_of(const RopeRequest& request, double clip_rate);

/// How the rope is played if it moves.
Playback form_of(const RopeRequest& request);

/// The morph targets that all the clips share. JSON, which no engine plays, by default gets as many
/// as its length needs.
std::size_t target_budget(const RopeRequest& request, std::span<const Clip> clips);

/// Refuses what is too long for its form. Call it before any of that is simulated.
void check_cost(const RopeRequest& request, std::span<const Clip> clips);

/// The most pieces, each from one row to the next. A skin on frames has few handles, and more than
/// two rows to each add only bytes.
std::size_t most_pieces(const RopeRequest& request, std::size_t spans);

} // namespace trailbake::rope
