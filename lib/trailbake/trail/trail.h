#pragma once

#include "trailbake/trail/measure.h"
#include "trailbake/trail/peak.h"

namespace trailbake {

/// What was baked from one clip. Seconds and metres.
struct TrailReport {
    const Clip* clip = nullptr;
    double duration = 0; ///< Of the animation; of the clip for a static trail.
    std::vector<Span> windows;
    std::vector<Span> cuts;
    double length = 0; ///< Of the tip's true path within the windows.
    double peak_speed = 0;
    std::vector<Strike> strikes; ///< One for each window.
    TrailErrors errors;
};

struct Trail {
    Baked baked;
    std::vector<Section> sections;    ///< Of a static trail.
    std::vector<TrailReport> reports; ///< In order, for each clip that draws anything.
    std::vector<std::string> notes;   ///< For the user: clips left out, and windows found.
};

struct TrailRequest {
    const Rig& rig;
    int space = no_node;
    const SmoothOptions& smooth;
    const PlaybackOptions& playback;
    const Material& material;
};

/// One mesh with an animation for each clip; a static trail takes one clip. Each clip has its
/// setup, and those differ only in timing and shape. Throws if the result is plainly off the blade.
/// With no report, nothing was drawn and `baked` is empty.
Trail bake_trail(const TrailRequest& request, std::span<const Clip> clips,
                 std::span<const TrailSetup> setups);

} // namespace trailbake
