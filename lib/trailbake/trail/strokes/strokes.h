#pragma once

#include "trailbake/curve/smoothing.h"
#include "trailbake/trail/strokes/blade.h"

namespace trailbake {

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

inline const BladePath& drawn_path(const Stroke& stroke) {
    return stroke.styled.empty() ? stroke.truth : stroke.styled;
}

/// `spans` of the clip, and in a loop those of the other cycles near `domain`.
std::vector<Span> in_every_cycle(const std::vector<Span>& spans, const Motion& motion, Span domain);

/// The windows less the cuts, within `domain`. A loop repeats both in every cycle, and joins
/// windows that meet at its seam.
std::vector<Stroke> make_strokes(const BladeMotion& blade, const std::vector<Span>& windows,
                                 const std::vector<Span>& cuts, Span domain,
                                 const SmoothOptions& smooth, double min_distance = 0);

/// As few rows as draw the stroke within the tolerance, or those that its style asks for.
BladePath sections_of(const Stroke& stroke, double tolerance);

/// Gives the stroke the user's fades, or else those of a crescent if the user chose its window.
void set_fades(Stroke& stroke, const TrailSetup& setup);

/// 0 at a window's ends, rising to 1 over the fades.
double fade_at(const Stroke& stroke, double time);

/// The same with only the fades that the user gave. A moving trail makes its own crescent.
double given_fade_at(const Stroke& stroke, const Timing& timing, double time);

/// Fills the stroke's styled path and sections: samples on the rate's grid, thinned to
/// `min_distance`, joined by the spline and divided. The blade keeps its length throughout, and
/// the stroke starts and ends on the true blade.
void restyle(Stroke& stroke, const BladeMotion& blade, SmoothOptions smooth, double min_distance);

} // namespace trailbake
