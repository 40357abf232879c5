#pragma once

#include "trailbake/skin/strip.h"

namespace trailbake {

/// Found by decoding a result on and between its keys, for as long as each strip shows.
struct StripErrors {
    Measured head; ///< From the first row to its frame, while it is tied.
    /// From each vertex of a rail to the line that its offset draws along the truth, and from the
    /// truth back to each rail.
    Measured edge;
    double edge_p99 = 0; ///< The 99th percentile of the way there, rounded up by at most 2%.
    Box bounds;          ///< Of the rails, in the space of the frames.

    // Of a rod, while it shows. Its `head` is that of its axis.
    Measured tail;     ///< As `head`, once it has landed.
    Measured stretch;  ///< Or shrinking, as a share of its size.
    Measured thinning; ///< The share of its width that a row has lost.

    const Measured& worst() const { return head.distance > edge.distance ? head : edge; }
};

/// `baked` has a copy of `mesh` for each lane, as a skin or with morph targets.
StripErrors measure_strips(const StripSet& set, const StripMesh& mesh, const Baked& baked,
                           const Animation& animation, const StripClip& clip);

} // namespace trailbake
