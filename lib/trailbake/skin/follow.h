#pragma once

#include "trailbake/skin/strip.h"

// A fast bone cannot be keyed on frames in world space: between two frames its arc leaves the
// straight line by centimetres. The character makes that arc from keys on frames because it is a
// chain of joints. So a copy of that chain follows the bone, and since the inverse of a slerp is
// the slerp of the inverses, the chain in reverse leads from the bone back to the world.

namespace trailbake {

/// The few ancestors of a bone whose turns matter most, and then the bone.
struct Limb {
    std::vector<int> nodes;
    /// In the bone's units: the origin of the lowest joint that turns it.
    Vec3 wrist = Vec3::Zero();
    /// Takes the bone's units to metres, with no mirror.
    Vec3 unit = Vec3::Ones();
};

/// The matrix with no size or mirror. An uneven scale stays, since it bends the arcs below it.
Affine without_size(const Affine& matrix);

/// How many nodes a limb can have above the effect's own joints. It depends on the rig alone.
std::size_t limb_depth(const StripSet& set);

/// The limb with `count` nodes before the bone that misses least in the set's fastest frames.
Limb choose_limb(const StripSet& set, std::size_t count);

/// Local transforms of a chain of joints, from the top.
using Chain = std::vector<Transform>;

// Each of these takes the world matrices of the limb's nodes, and gives a chain in metres.

/// From the world down toward the bone: a joint for each node but the last.
Chain copy_limb(std::span<const Affine> pose);

/// From the bone up: a joint for each node. The last has the world's axes and moves straight.
Chain undo_limb(const Limb& limb, std::span<const Affine> pose);

/// A joint on the wrist that keeps the axes which the bone had when it was at `held`.
Transform hold_axes(const Limb& limb, const Affine& bone, const Affine& held);

/// The bone's space in metres.
inline Affine in_metres(const Limb& limb, const Affine& bone) {
    return Affine(bone).scale(limb.unit);
}

} // namespace trailbake
