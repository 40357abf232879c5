#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/physics/solver.h"
#include "trailbake/rope/rigging.h"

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

/// What the simulated rope was asked and could not do, with the cause: it is stretched, or an end
/// is held under the ground or inside a collider.
std::map<std::string, Strain> find_strains(const Strand& strand, const Stage& stage,
                                           const Rigging& rigging);

/// Capsules that stand for a character's body, one for each large bone. The hands that hold the
/// rope have none, and nor has what a skinned character carries.
std::vector<Collider> fit_body(const Scene& scene, const std::vector<int>& holders);

} // namespace trailbake::rope
