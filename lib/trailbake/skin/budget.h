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

/// A moving effect, with what was measured of each of its clips.
struct Encoded {
    Baked baked;
    StripMesh mesh;
    std::vector<StripErrors> errors;
};

/// Unreal's limit on mobile.
constexpr std::size_t portable_joints = 75;

/// The skin with the fewest joints whose error is small for its size, or after which the error
/// stops falling. It starts with room for at least `spans` spans. Given `joints`, it is the best
/// of at most that many.
Encoded skin_within_budget(const StripSet& set, std::optional<int> joints, double spans,
                           double tolerance);

/// The strips as at most `targets` morph targets, which the clips share by how much they move. A
/// target is the rows on their true frames, so nothing is fitted. `spans` is as for `set.mesh`.
Encoded to_morph(const StripSet& set, std::size_t spans, std::size_t targets, double tolerance);

/// The error past which an effect of this size is plainly not where it belongs, in metres.
inline double default_gate(double size) {
    return std::max(size / 5, 0.1);
}

} // namespace trailbake
