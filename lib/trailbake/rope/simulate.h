#pragma once

#include "trailbake/rope/solver.h"
#include "trailbake/rope/strand.h"

namespace trailbake::rope {

/// What a rope hangs from, through one clip.
struct Stage {
    double duration = 0;
    /// For a seamless loop: takes each cycle to the next. `at` then answers for any time.
    std::optional<Affine> cycle;
    std::vector<double> steps; ///< As in a Motion.
    std::function<Surroundings(double time)> at;
    double least_length = 0; ///< Of the rope at rest, at any time.
};

/// Settles the rope and plays the clip at a fixed step, which no output option changes.
/// The ends of the result are exactly where the stage has them, at any time.
std::function<Pose(double time)> simulate(const HangOptions& options, const Stage& stage);

} // namespace trailbake::rope
