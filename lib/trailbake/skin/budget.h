#pragma once

#include "trailbake/skin/measure.h"

namespace trailbake {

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
