#pragma once

#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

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
