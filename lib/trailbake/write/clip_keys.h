#pragma once

#include "trailbake/curve/fit.h"
#include "trailbake/write/properties.h"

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

/// Adds a channel for the property to an animation. Its target must be right for the document.
void add_property_channel(GltfDocument& document, GltfJson& animation, const Property& property,
                          const KeyTiming& timing);

} // namespace trailbake
