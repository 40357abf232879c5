#pragma once

#include "trailbake/trail/strokes/strokes.h"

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

/// The tip where it is fastest.
struct Peak {
    double time = 0;
    double speed = 0; ///< Metres a second.
    Vec3 position = Vec3::Zero();
    Vec3 direction = Vec3::Zero(); ///< Of length 1, unless the tip never moves.
};

/// What the blade does in one window.
struct Strike {
    Span window;
    Peak peak;
    double length = 0; ///< Of the tip's path.
    /// If the tip moves mostly the way that the blade points: the time for which it drives forward.
    std::optional<Span> thrust;
};

/// From the true path of those `strokes` that lie in the window.
Strike describe_strike(Span window, const std::vector<Stroke>& strokes);

/// The blade as --round and --reach draw it. `strokes` have its true path, in `strikes`.
BladeMotion shaped_blade(BladeMotion blade, const BladeOptions& options,
                         const std::vector<Stroke>& strokes, const std::vector<Strike>& strikes);

} // namespace trailbake
