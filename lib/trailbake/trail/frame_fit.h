#pragma once

#include "trailbake/playback/skinned.h"
#include "trailbake/trail/blade.h"

namespace trailbake {

/// A joint stands this many blade lengths behind the base of its blade, toward the arm. Between two
/// keys it moves straight and turns steadily, and the lever bends the blade's path into an arc.
constexpr double joint_lever = 0.3;

/// The joint whose +Y has this blade from joint_lever to joint_lever + 1.
Transform to_lever_joint(const Blade& blade);

/// What a joint is to follow.
struct JointPath {
    std::function<Blade(double time)> at;
    /// Whether a key must be exactly on the path, as where rows pile up.
    std::function<bool(double time)> is_pinned;
    bool is_timed = false;  ///< Whether being early or late on the path is an error too.
    bool has_sides = false; ///< Whether its roll about the blade shows, as that of a cross does.
};

/// A key on each of `times`. Where the poses of the path itself would leave it by more than
/// `tolerance` in between, the keys are moved and rolled so that they leave it least.
JointKeys fit_on_frames(std::span<const double> times, const JointPath& path, double tolerance);

} // namespace trailbake
