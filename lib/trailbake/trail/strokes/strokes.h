#pragma once

#include "trailbake/anim/blade.h"
#include "trailbake/curve/smoothing.h"
#include "trailbake/trail/setup.h"

namespace trailbake {

/// The length of `side` as a share of the blade's. A ribbon's is too short to count in any error.
inline double side_share(const BladeOptions& options) {
    return options.profile == TrailProfile::cross ? 0.5 : 1e-5;
}

BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup, int space);

/// A bone's origin, as a blade of no length.
BladeMotion make_point_motion(const Rig& rig, const Clip& clip, int bone, int space);

/// Blades close enough in time that straight lines between them are the path.
using BladePath = std::vector<Probe<Blade>>;

/// One unbroken stretch of drawing: a window, or the part of one between cuts.
struct Stroke {
    Span span;
    Span window;     ///< The fades count from its ends.
    BladePath truth; ///< The real motion.
    // Both are empty unless a rate, spline or least distance restyles the motion.
    BladePath styled;
    BladePath styled_sections; ///< The rows that the style asks for.
    double fade_in = 0;        ///< Seconds.
    double fade_out = 0;
    std::vector<Span> thrusts; ///< The births at which its streak is open. Sorted.
};

/// `spans` of the clip, and in a loop those of the other cycles near `domain`.
std::vector<Span> in_every_cycle(const std::vector<Span>& spans, const Motion& motion, Span domain);

/// The windows less the cuts, within `domain`. A loop repeats both in every cycle, and joins
/// windows that meet at its seam.
std::vector<Stroke> make_strokes(const BladeMotion& blade, const std::vector<Span>& windows,
                                 const std::vector<Span>& cuts, Span domain,
                                 const SmoothOptions& smooth, double min_distance = 0);

/// As few rows as draw the stroke within the tolerance, or those that its style asks for.
BladePath sections_of(const Stroke& stroke, double tolerance);

/// 0 at a window's ends, rising to 1 over the fades.
double fade_at(const Stroke& stroke, double time);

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
