#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

#include <map>
#include <string_view>

namespace trailbake {

/// Steady motion along the ground, in the space of a node's parent: a line, or an arc if it
/// turns. Travels add and scale as velocities do.
struct Travel {
    Vec3 turn = Vec3::Zero();    ///< The up axis times the angle in radians.
    Vec3 advance = Vec3::Zero(); ///< The first direction times the length of the arc.
};

inline Travel operator*(const Travel& travel, double amount) {
    return {travel.turn * amount, travel.advance * amount};
}

inline Travel operator+(const Travel& left, const Travel& right) {
    return {left.turn + right.turn, left.advance + right.advance};
}

/// The rigid move that a travel makes from start to end.
Transform to_move(const Travel& travel);

/// A local transform, carried along by a rigid move.
Transform carried(const Transform& move, const Transform& local);

/// For each node that carries root motion, its travel from the clip's start to its end.
using Roots = std::map<int, Travel>;

/// `root` is a node, or no_node for none, or empty for the highest node that travels. There can be
/// several of those side by side, such as a character and a prop that is not its child.
Roots find_roots(const Rig& rig, const Clip& clip, std::optional<int> root);

/// The clip with the steady travel of `roots` taken out. Their sway and bounce stay.
Clip in_place(const Clip& clip, const Roots& roots);

} // namespace trailbake
