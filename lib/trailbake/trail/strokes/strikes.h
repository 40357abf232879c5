#pragma once

#include "trailbake/trail/strokes/blade.h"

namespace trailbake {

struct FoundStrikes {
    /// Without wind-up and recovery. They start and end on the clip's frames, rounded outward to
    /// whole milliseconds so that typing them back gives the same bake.
    std::vector<Span> windows;
    bool moves = false; ///< Whether the blade moves enough to have any, if it is meant to.
    double speed = 0;   ///< The tip's highest, in metres a second.
    double time = 0;    ///< Of that speed.
};

/// The best swings of each part of the clip whose motion and name make it an attack; and those of
/// the whole clip if it `is_meant` as one. Only the blade and its ancestors count, as this clip
/// poses them.
FoundStrikes find_strikes(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                          const std::vector<Span>& cuts, bool is_meant);

/// The log odds that a clip with these names is an attack. 0 if they say nothing.
double attack_prior(std::span<const std::string> names);

} // namespace trailbake
