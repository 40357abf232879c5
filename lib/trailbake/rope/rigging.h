#pragma once

#include "trailbake/anim/rig.h"

#include <optional>

namespace trailbake::rope {

/// A point on a bone, or a fixed one.
struct Anchor {
    std::optional<std::size_t> bone; ///< An index into the rigging's bones.
    Vec3 point = Vec3::Zero();       ///< In the bone's own units.
};

struct Obstacle {
    Anchor from;
    Anchor to;
    double radius = 0;
};

/// What a rope follows in a rig: its options, with nodes in place of names.
struct Rigging {
    std::vector<int> bones; ///< Those of a chain in order, or those that anchors are on.
    Anchor from;
    std::optional<Anchor> to;
    std::vector<Obstacle> colliders;
    int holder = no_node; ///< What an embedded rope hangs from: its bone, or the chain's parent.
};

} // namespace trailbake::rope
