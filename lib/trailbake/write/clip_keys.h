#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/curve/fit.h"
#include "trailbake/write/document.h"

// The keys of a character's new clip. They lie on frames, which engines keep, and between two
// frames only where those two do not hold the tolerance.

namespace trailbake {

struct KeyTiming {
    double duration = 0;
    std::vector<double> frames; ///< Empty lets keys lie anywhere.
};

/// With all nodes keyed so, the whole skeleton stays within about `tolerance` metres.
std::vector<Probe<Transform>> fit_bone(const Rig& rig, int node, const Track& track,
                                       const KeyTiming& timing, double tolerance);

/// Adds `channel`, for morph weights or a pointer, with a track for each of its numbers. `like` is
/// an accessor of the source that holds such values.
void add_property_channel(GltfDocument& document, GltfJson& animation, const GltfJson& channel,
                          const GltfJson& like, std::span<const Track> lanes,
                          const KeyTiming& timing);

} // namespace trailbake
