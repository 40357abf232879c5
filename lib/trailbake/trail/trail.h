#pragma once

#include "trailbake/playback/effect.h"
#include "trailbake/trail/strokes/strokes.h"

namespace trailbake {

struct TrailRequest {
    const Rig& rig;
    int space = no_node;
    const SmoothOptions& smooth;
    const PlaybackOptions& playback;
    const Material& material;
};

/// The setups of one trail's clips differ only in timing and shape.
struct TrailClip {
    const Clip& clip;
    const std::optional<Clip>& unkeyed; ///< Keys on frames smear a jump, so it is sought in this.
    const TrailSetup& setup;
};

/// One mesh with an animation for each clip that draws anything. A static trail takes one clip.
Effect bake_trail(const TrailRequest& request, std::span<const TrailClip> clips);

/// A clip that draws anything, and how.
struct Drawing {
    const TrailRequest& request;
    TrailSetup setup;
    std::vector<Span> holds;          ///< Of a clip on twos. A skin stands still in them too.
    std::shared_ptr<const Clip> clip; ///< With in-betweens across `holds`.
    std::optional<double> key_rate;   ///< Keys a second, if they lie on frames.
    BladeMotion blade;
    std::optional<BladeMotion> unshaped; ///< The true one, if --reach or --round changed `blade`.
    std::vector<Span> cuts;
    std::vector<Span> windows;
    std::vector<Span> absences; ///< In which an embedded trail's weapon is scaled away.
    Span births; ///< Those that can show during the clip. In a loop they reach into other cycles.
    std::vector<Stroke> strokes;
    std::vector<Strike> strikes; ///< One for each window.
    double size = 0;             ///< The blade's greatest length in the strokes.

    bool has_thrust() const {
        return std::ranges::any_of(strokes,
                                   [](const Stroke& each) { return !each.thrusts.empty(); });
    }
};

/// The spans, from key to key, in which the blade's bone is scaled to nothing, or changes its size
/// too fast for keys below it to undo.
std::vector<Span> find_absences(const Drawing& drawing);

/// `unstyled` is the worst error that is not a style's own.
void set_errors(Report& report, const Drawing& drawing, Measured error, Measured unstyled);

// These give `trail` its mesh and bounds, and fill in the report that it has for each drawing.
void bake_still(Effect& trail, const Drawing& drawing);
void bake_moving(Effect& trail, std::span<const Drawing> drawings);

} // namespace trailbake
