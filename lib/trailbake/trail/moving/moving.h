#pragma once

#include "trailbake/skin/budget.h"
#include "trailbake/trail/strokes/strokes.h"

#include <memory>

namespace trailbake {

struct TrailRequest {
    const Rig& rig;
    int space = no_node;
    const SmoothOptions& smooth;
    const PlaybackOptions& playback;
    const Material& material;
};

/// A clip that draws anything, and how.
struct Drawing {
    std::shared_ptr<const Clip> clip; ///< With in-betweens across `holds`.
    TrailSetup setup;
    BladeMotion blade;
    std::vector<Stroke> strokes;
    std::vector<Span> absences;          ///< In which an embedded trail's weapon is scaled away.
    double size = 0;                     ///< The blade's greatest length in the strokes.
    std::optional<BladeMotion> unshaped; ///< The true one, if --reach or --round changed `blade`.
    std::vector<Span> holds;             ///< Of a clip on twos. A skin stands still in them too.
};

/// Keys a second, if they lie on frames.
std::optional<double> key_rate_of(const PlaybackOptions& playback, const Clip& clip);

/// The births that can show during the clip. In a loop they reach into other cycles.
Span birth_domain(const Motion& motion, const Timing& timing);

/// The spans, from key to key, in which the blade's bone is scaled to nothing, or changes its size
/// too fast for keys below it to undo.
std::vector<Span> find_absences(const BladeMotion& blade, const Clip& clip,
                                const PlaybackOptions& playback);

struct MovingTrail {
    Baked baked;
    // One of each for each drawing:
    std::vector<StripErrors> errors; ///< From the true motion.
    std::vector<Measured> unstyled;  ///< The worst from the path that a style asks for.
};

/// A skin or a morph, with an animation for each drawing.
MovingTrail bake_moving(const TrailRequest& request, std::span<const Drawing> drawings);

} // namespace trailbake
