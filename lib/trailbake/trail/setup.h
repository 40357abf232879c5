#pragma once

#include "trailbake/anim/rig.h"
#include "trailbake/core/time.h"
#include "trailbake/trail/options.h"

namespace trailbake {

/// TimingOptions for one clip, in seconds.
struct Timing {
    Curve lifetime = constant_curve(0.25);
    std::vector<Span> windows;
    bool find_windows = false;
    std::optional<double> fade_in;
    std::optional<double> fade_out;
    std::vector<Span> cuts;
    bool no_cuts = false;
    double min_distance = 0;

    bool has_windows() const { return find_windows || !windows.empty(); }
};

/// What names say of a part of a clip.
struct Expectation {
    Span span;
    double prior = 0; ///< The log odds that it is an attack.
};

/// TrailOptions for one clip.
struct TrailSetup {
    BladeOptions blade;
    std::vector<int> bones; ///< The one that holds the blade, and then its tip's if it has one.
    Timing timing;
    LookOptions look;
    bool has_streak = false; ///< Whether the mesh has fins at the tip, for a thrust in any clip.
    bool is_tapered = true;  ///< Whether a moving mesh holds `steady_width`, or its frames must.
    bool in_pack = false; ///< A pack is for players alone, so its crescents need no vertex alpha.
    bool is_named = true; ///< Whether the user chose this very clip, and so means it to strike.
    /// The whole clip, and then each step of a sequence.
    std::vector<Expectation> expectations{{{0, HUGE_VAL}}};
    /// Of a projectile: the velocity that its trail shows, while the engine does the moving.
    std::optional<Vec3> flight;
};

/// A blade narrows toward its tip, whose path is the one that the eye follows.
inline double pivot_of(const TrailSetup& options) {
    return options.look.pivot.value_or(options.blade.width ? 0.5 : 1.0);
}

/// Whether each row of a moving trail has a fixed age.
inline bool lies_by_age(const TrailSetup& setup) {
    return setup.look.uv ? setup.look.uv == TrailUv::age : !setup.timing.has_windows();
}

/// Whether a window's oldest end is drawn to a point.
inline bool has_pointed_tail(const TrailSetup& setup) {
    return setup.timing.has_windows() &&
           setup.look.uv.value_or(TrailUv::stretch) == TrailUv::stretch && !setup.timing.fade_in;
}

/// Whether both ends are, which is what players can make of a static trail.
inline bool is_crescent(const TrailSetup& setup) {
    return has_pointed_tail(setup) && !setup.timing.fade_out;
}

} // namespace trailbake
