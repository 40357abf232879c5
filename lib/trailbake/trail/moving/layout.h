#pragma once

#include "trailbake/skin/strip.h"
#include "trailbake/trail/moving/lanes.h"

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
