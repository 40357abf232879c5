#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/options.h"
#include "trailbake/anim/rig.h"

#include <map>

namespace trailbake {

/// Steady motion in the space of a node's parent: a line along the ground, or an arc if it turns,
/// and a rise. Travels add and scale as velocities do.
struct Travel {
    Vec3 turn = Vec3::Zero();    ///< The up axis times the angle in radians.
    Vec3 advance = Vec3::Zero(); ///< The first direction times the length of the arc.
    Vec3 rise = Vec3::Zero();
};

inline Travel operator*(const Travel& travel, double amount) {
    return {travel.turn * amount, travel.advance * amount, travel.rise * amount};
}

inline Travel operator+(const Travel& left, const Travel& right) {
    return {left.turn + right.turn, left.advance + right.advance, left.rise + right.rise};
}

/// The rigid move that a travel makes from start to end.
Transform to_move(const Travel& travel);

/// A local transform, carried along by a rigid move.
Transform carried(const Transform& move, const Transform& local);

/// For each node that carries root motion, its travel from the clip's start to its end.
using Roots = std::map<int, Travel>;

/// `root` is a node, or no_node for none, or empty for the highest node that travels. There can be
/// several of those side by side, such as a character and a prop that is not its child.
Roots find_roots(const Rig& rig, const Clip& clip, std::optional<int> root,
                 RootAxes axes = RootAxes::xz);

/// The clip with the steady travel of `roots` taken out. Their sway and bounce stay.
Clip in_place(const Clip& clip, const Roots& roots);

/// The clip moved so that `node` starts at the place where it does in `other`, and then turned
/// there by `turn`. Its height changes only with RootAxes::xyz.
Clip start_with(const Rig& rig, const Clip& clip, const Clip& other, int node, const Vec3& turn,
                RootAxes axes);

/// The clip with the whole character moved along `way`, in the world, by the integral of `speed`.
/// That is each top node with any keys at or below it, so that scenery stays.
Clip add_travel(const Rig& rig, const Clip& clip, const Vec3& way,
                const Curve& speed = constant_curve(1));

/// The velocity along the ground, in the world, at which a clip that stays in place would keep its
/// planted feet still. Names play no part.
Vec3 stride_velocity(const Rig& rig, const Clip& clip);

/// Metres a second along the ground, by its root motion. `root` is as find_roots takes it.
double root_speed(const Rig& rig, const Clip& clip, std::optional<int> root);

/// Whether its root does not keep up with its stride. A clip in place may still drift a little.
bool stays_in_place(const Rig& rig, const Clip& clip, std::optional<int> root);

} // namespace trailbake
