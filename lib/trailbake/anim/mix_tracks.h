#pragma once

#include "trailbake/anim/options.h"
#include "trailbake/anim/weights.h"

namespace trailbake {

/// Mixes tracks of one node, all in output time, from 0 to `duration`.
///
/// Rotations take the shorter way at the moment a track gains weight, and keep to that side for as
/// long as it has any. Choosing anew at each time would pop when two pass 180 degrees apart.
/// Two that go on toward a whole turn apart would cancel, so the mix eases over to the shorter way
/// as they go from 180 to 270 degrees. It jumps only where a track or a weight does.
Track mix_tracks(std::vector<Track> tracks, const Weights& weights, double duration,
                 RotationBlend rotation_blend);

} // namespace trailbake
