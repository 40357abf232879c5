#pragma once

#include "trailbake/anim/rig.h"
#include "trailbake/core/keyed.h"
#include "trailbake/core/time.h"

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
    std::string name; ///< As the user gave it: "--sphere hips:0.2".
};

/// What a rope follows in one clip: its options in seconds, with nodes in place of names.
struct Rigging {
    std::vector<int> bones; ///< Those of a chain in order, or those that anchors are on.
    Anchor from;
    std::optional<Anchor> to; ///< Of a chain: the point past its last bone, if it has one.
    std::vector<Obstacle> colliders;
    int holder = no_node; ///< What an embedded rope hangs from: its bone, or a chain's first.
    Curve length;         ///< Of a hung rope, in metres.
    std::vector<Span> windows;
    double release = HUGE_VAL;
    std::optional<double> settle;
};

} // namespace trailbake::rope
