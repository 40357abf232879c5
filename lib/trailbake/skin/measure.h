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

    const Measured& worst() const { return head.distance > edge.distance ? head : edge; }
};

/// `baked` has a copy of `mesh` for each lane, as a skin or with morph targets.
StripErrors measure_strips(const StripSet& set, const StripMesh& mesh, const Baked& baked,
                           const Animation& animation, const StripClip& clip);

} // namespace trailbake
