#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/playback/skinned.h"

namespace trailbake {

// A fast bone cannot be keyed on frames in world space: between two frames its arc leaves the
// straight line by centimetres. The character makes that arc from keys on frames because it is a
// chain of joints. A carrier is a copy of that chain, so an engine moves it along the same arc.
//
// The inverse of a slerp is the slerp of the inverses, so a chain can also be undone exactly. Below
// the undoing joints, an effect that hangs from the bone is keyed in world space.

/// One rigid transform for each of a carrier's joints, from the top, in metres.
using Links = std::vector<Transform>;

/// A clip, with the times between which its carrier must be exact.
struct CarriedClip {
    const Clip* clip = nullptr;
    std::vector<double> frames;
};

/// The nodes to copy, from the top down to `bone`: as few as are exact, and at most `most`. What is
/// carried lies within `reach` metres of the bone.
std::vector<int> choose_carrier(const Rig& rig, int bone, int space,
                                std::span<const CarriedClip> clips, double reach, std::size_t most);

/// From the matrices that a Motion gives for those nodes.
Links carrier_links(const std::vector<Affine>& nodes);

/// Joints, one more than `links`, whose product is the inverse of theirs.
Links undoing_links(const Links& links);

Affine product_of(const Links& links);

/// Times at which keys follow the carrier of `motion` within `tolerance`, with those in `required`.
std::vector<double> adaptive_carrier_times(const Motion& motion, Span span,
                                           std::vector<double> required, double reach,
                                           double tolerance);

/// Adds a track for each link, with a key on each of `times`.
void add_link_tracks(Animation& animation, std::span<const double> times,
                     const std::function<Links(double)>& at);

} // namespace trailbake
