#pragma once

#include "trailbake/playback/baked.h"
#include "trailbake/playback/options.h"
#include "trailbake/trail/strokes.h"

namespace trailbake {

// A moving trail is one strip whose rows have fixed ages. At time t, the row of age a shows the
// blade as it was at the row's birth, t - a * lifetime(t). Age runs from 0 at the head to 1
// at the tail, and births are seconds. So the strip slides over the births, one lifetime long:
//
//   births    ----------|=== stroke 0 ===|-------------+-------------|=== stroke 1 ===|----->
//   row shows   its start     the blade      its end   |  its start       the blade
//   row width  ___/^^^^^^^^^^^^^^^^^^^^^^^^^^^^\_______|_______/^^^^^^^^^^^^^^^^^^^^^^^^^^^
//                 |<--------- shown 0 -------->|     border
//
//   the strip at time t               [ age 1 . . . . . . . . . age 0 ] -->
//                                t - lifetime                         t
//
// Rows born outside a stroke pile up on its nearer end, where they cover no area. Further out they
// shrink to a point, and only as points do they cross the border to the next stroke.

/// What a moving trail shows over one clip.
struct Emission {
    const BladeMotion* blade = nullptr;
    const TrailSetup* options = nullptr;
    std::vector<Stroke> strokes;
    std::vector<Span> shown;     ///< For each stroke, the births at which a row has any width.
    std::vector<double> borders; ///< The births at which rows cross from one stroke to the next.
    Curve lifetime;              ///< Linear; falls to 0 at the end of an embedded clip.
    double pitch = 0;            ///< The most seconds between two joints' births.
    double frame = 0;            ///< Seconds between keys, if they lie on frames.
    double duration = 0;         ///< Of the animation.
    double accurate_until = 0;   ///< After this the tail retracts, and errors do not count.
    bool embedded = false;
    double key_scale = 1; ///< The most world metres in one unit of the space of the keys.
};

/// The births that can show during the clip. In a loop they reach into other cycles.
Span birth_domain(const Motion& motion, const Timing& options);

/// How a strip follows the blade.
struct Pace {
    double spans = 0;               ///< Intervals between joints in one lifetime.
    std::optional<double> key_rate; ///< Of a skin that is keyed on frames.
    bool embedded = false;
};

Emission make_emission(const BladeMotion& blade, std::vector<Stroke> strokes,
                       const TrailSetup& options, const Pace& pace);

/// The stroke that a row of this birth shows, or is piled up on.
std::size_t stroke_index(const Emission& emission, double birth);

/// The time of the blade that such a row shows: its birth, or the nearer end of its stroke.
double shown_time(const Emission& emission, double birth);

/// Shares of the full width: as rows shrink between strokes, and as a window fades.
double shrinking_at(const Emission& emission, double birth);
double fade_at(const Emission& emission, double birth);

/// Whether a row's errors count: it is born within `reach` seconds of its stroke, and no joint born
/// within `reach` of it is shrinking.
bool is_drawn(const Emission& emission, double birth, double reach);

/// `blade` with the streak of this birth's stroke, narrowed to `width`: at least hidden_scale.
Blade row_blade(const Emission& emission, Blade blade, double birth, double width);

/// The first row at full width, which is on the true blade whatever the style.
Blade head_blade(const Emission& emission, double time);

/// The row of `age`, born at `birth`, without its fade. With a `spacing` in seconds it is the
/// control point for that row in a B-spline whose points are so far apart.
Blade body_blade(const Emission& emission, double birth, double age, double spacing = 0);

/// A styled path leaves the true one. Rows younger than this are drawn back to the true blade, so
/// that the trail stays on the weapon.
constexpr double styled_from_age = 0.2;

/// The births at which the path has a corner, and at which a row starts or stops shrinking.
std::vector<double> corner_births(const Emission& emission);
std::vector<double> shrinking_births(const Emission& emission);

/// The times at which the row of `age` shows one of the sorted `births`.
std::vector<double> times_showing(const Emission& emission, std::span<const double> births,
                                  double age);

/// From world space to the space of the keys: the blade's bone if embedded. Empty while that bone
/// is scaled nearly to nothing, which hides the trail with the weapon.
std::optional<Affine> to_key_space(const Emission& emission, double time);

} // namespace trailbake
