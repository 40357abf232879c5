#pragma once

#include "trailbake/trail/moving.h"
#include "trailbake/trail/peak.h"
#include "trailbake/trail/still.h"

namespace trailbake {

/// What was baked from one clip. Seconds and metres.
struct TrailReport {
    const Clip* clip = nullptr;
    double duration = 0; ///< Of the animation; of the clip for a static trail.
    std::vector<Span> windows;
    std::vector<Span> cuts;
    double length = 0; ///< Of the tip's true path within the windows.
    double peak_speed = 0;
    double size = 0;             ///< The blade's greatest length.
    std::vector<Strike> strikes; ///< One for each window.
    /// Of a static trail's edges, from the blade at their birth time; or as in StripErrors.
    Measured edge;
    std::optional<double> edge_p99;
    std::optional<Measured> head;
    Measured unstyled; ///< The worst error that is not a style's own.
};

struct Trail {
    Baked baked;
    std::vector<Section> sections;    ///< Of a static trail.
    std::vector<TrailReport> reports; ///< In order, for each clip that draws anything.
    std::vector<std::string> notes;   ///< For the user: clips left out, and windows found.
};

/// One mesh with an animation for each clip; a static trail takes one clip. Each clip has its
/// setup, and those differ only in timing and shape.
/// Keys on frames smear a jump, so jumps are sought in `unkeyed`, where a clip has one.
/// With no report, nothing was drawn and `baked` is empty.
Trail bake_trail(const TrailRequest& request, std::span<const Clip> clips,
                 std::span<const std::optional<Clip>> unkeyed, std::span<const TrailSetup> setups);

} // namespace trailbake
