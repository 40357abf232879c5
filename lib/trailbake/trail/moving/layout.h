#pragma once

#include "trailbake/skin/strip.h"
#include "trailbake/trail/trail.h"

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

/// When one clip's strokes show.
struct Schedule {
    const Drawing& drawing;
    std::vector<double> keys;     ///< Of the animation.
    std::vector<double> all_keys; ///< In a loop, those of the cycles around it too.
    std::vector<Showing> showings;
};

/// The share of the tolerance by which the frames of a strip may be off the stroke.
constexpr double layout_share = 0.25;

/// A strip for each showing. They refer to `schedule`, and to what it refers to. Without
/// `follows_style` they have the true motion, to measure what a style costs.
StripClip lay_out(const Schedule& schedule, bool follows_style);

} // namespace trailbake
