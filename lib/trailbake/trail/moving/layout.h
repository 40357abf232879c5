#pragma once

#include "trailbake/skin/strip.h"
#include "trailbake/trail/strokes/strokes.h"

// Where on its stroke each row of a moving trail lies. Distances run along the stroke, and a row's
// place is its texture's u.
//
//   by age       A row shows the blade as it was `place` lifetimes ago. The shape of a strike then
//                slides through the rows at the blade's own speed, which takes many joints.
//
//   stretched    Rows are spread evenly from the head to the tail, so all the joints are in use and
//                few move fast. Once the stroke has ended the young rows slide into the head, which
//                leaves the worn part of the texture.
//
//                          tail                         head
//   while it draws         <1 . . . . . . . . . . . . . 0|
//   as it fades                     <1 . . . . . 0.5 0.5 0>

namespace trailbake {

// A stroke shows from its start until its tail has caught up. Two that are close show at once, each
// in a lane of its own. A stroke that must be gone sooner, for the next in its lane or for the end
// of an embedded clip, thins away:
//
//   lane 0   |=== draws ===|~~~ fades ~~~|            |=== draws =>>> thins away|
//   lane 1                     |=== draws ===|~~~ fades ~~~|                   | end of the clip

/// When and where one stroke shows. All its times are keys.
struct Showing {
    const Stroke* stroke = nullptr;
    std::size_t lane = 0;
    Span drawn;
    double faded = 0;     ///< When its tail would reach its end, unhurried.
    double gone = 0;      ///< The same, or sooner if it must thin away.
    bool crowded = false; ///< Whether another lane shows as it opens.
};

/// `keys` reach over all the strokes. Nothing shows past the start of a span in `barred`. Strokes
/// that get no whole interval between keys are left out.
std::vector<Showing> assign_lanes(const std::vector<Stroke>& strokes, const Curve& lifetime,
                                  std::span<const double> keys, const std::vector<Span>& barred,
                                  std::size_t most_lanes);

/// The share of the blade's width that a row of this place has at all times.
double steady_width(const TrailSetup& setup, double place);

/// The texture's u at a place. A strike is shorter than its lifetime, so most of a crescent is
/// young.
double texture_place(const TrailSetup& setup, double place);

struct StripStyle {
    const TrailSetup& setup;
    const BladeMotion& blade;
    std::span<const double> keys; ///< Those that the showing was assigned on.
    bool mesh_is_tapered = true;  ///< Whether the mesh holds `steady_width`, or the frames must.
    bool embedded = false;
    bool follows_style = true; ///< False gives the true motion, to measure what a style costs.
    double tolerance = 0;
};

/// Metres by which the frames of a strip may be off the stroke.
inline double layout_slack(double tolerance) {
    return tolerance / 4;
}

/// The strip refers to the arguments, and to what they refer to.
Strip lay_out(const Showing& showing, const StripStyle& style);

} // namespace trailbake
