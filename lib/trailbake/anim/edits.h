#pragma once

#include "trailbake/anim/motion.h"
#include "trailbake/anim/options.h"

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

/// Keys the clip at `rate` and joins the keys by lerp and slerp, as engines do on import.
/// A step stays a step, and the clip stays the one that the engine plays.
/// With `cubic`, each number of a rotation follows a cubic whose slopes are central differences.
Clip resample(const Clip& clip, double rate, bool cubic = false);

/// The same for an edited clip, whose frames those then are. A loop still travels on in its other
/// cycles.
Clip key_on_frames(const Clip& clip, double rate);

/// Lasting a whole number of frames. A loop is stretched to the nearest, and any other clip holds
/// its last pose up to the next.
Clip on_whole_frames(const Clip& clip, double rate);

/// How a clip's own time follows output time. It never runs backwards.
struct Clock {
    std::function<double(double output_time)> clip_time;
    std::function<double(double clip_time)> output_time; ///< The inverse.
};

/// Shows the clip's time 0 at output time `start`, and runs `speed` times as fast as output time.
Clock steady_clock(double start, double speed = 1);

/// Plays the part `played` of a track by `clock`. The poses at its ends hold.
Track retime_track(const Track& source, const Clock& clock, Span played);

/// The events within `played`, in output time. A span is cut to fit.
std::vector<Event> retime_events(const std::vector<Event>& events, const Clock& clock, Span played);

/// The part of a clip within `range`, starting at time 0. Throws if the clip has no such part.
Clip trim_clip(const Clip& clip, Span range);

/// The part `played` of a clip at `speed` times its own pace, which is above 0.
Clip retime_clip(const Clip& clip, Span played, double speed);

/// The clip from its end to its start.
Clip reverse_clip(const Clip& clip);

/// The clip played `cycles` times, at least once, each starting where `roots` left off in the one
/// before. With `loop` it also goes on before and after those. A pose is returned as it is.
Clip repeat_clip(const Clip& clip, const Roots& roots, double cycles, bool loop);

/// A cycle that ends no further from its first pose than it moves in a frame, with its last frames
/// bent to end on that pose, as carried on by `roots`. Any other clip plays as it is.
Clip close_seam(const Rig& rig, const Clip& clip, const Roots& roots);

/// For each node, the one whose motion it takes: by their names, or else by the rest pose. The
/// spine is its own partner, and what only one side has has no_node. Throws if limbs cannot be
/// paired.
std::vector<int> find_partners(const Rig& rig);

/// The clip reflected in the world's X = 0, with left and right bones exchanged. No scale changes
/// its sign. What only one side has, such as a sword in one hand, keeps its own local motion.
Clip mirror_clip(const Rig& rig, const Clip& clip);

// Animation "on twos" holds each pose for a few frames, and then steps to the next.

/// Each such hold, up to its step. Sorted. Fewer than three steps in a row are jumps.
std::vector<Span> find_holds(const Motion& motion);

/// The clip as it would be with straight in-betweens across these holds.
Clip with_inbetweens(const Clip& clip, const std::vector<Span>& holds);

} // namespace trailbake
