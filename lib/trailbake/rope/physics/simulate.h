#pragma once

#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/physics/solver.h"

namespace trailbake::rope {

/// What a rope hangs from, through one clip.
struct Stage {
    double duration = 0;
    Ending ending;
    std::vector<Span> jumps; ///< Of its ends.
    std::function<Surroundings(double time)> at;
    std::array<Surroundings, 2> rests = {}; ///< In which it is settled, first and last.
};

/// Settles the rope and plays the clip at a fixed step, which no output option changes.
/// The ends of the result are exactly where the stage has them, at any time.
std::function<Pose(double time)> simulate(const Cord& cord, const Stage& stage);

} // namespace trailbake::rope
