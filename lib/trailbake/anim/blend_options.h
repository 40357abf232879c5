#pragma once

#include "trailbake/core/keyed.h"
#include "trailbake/core/time.h"

#include <optional>
#include <string>

namespace trailbake {

enum class Sync {
    phase, ///< Both clips are at the same fraction of their cycles.
    time   ///< Both clips are at the output time.
};

enum class RotationBlend { nlerp, slerp };

/// The part of the weight that a bone and its descendants take.
struct Mask {
    std::string bone;
    double share = 1;
};

/// Seconds. Long enough to hide a change of pose, and short enough to keep an attack's start.
constexpr double default_cross_fade = 0.2;

/// Either a blend of two clips or a sequence. All times are output times, but for `range`.
struct BlendOptions {
    std::string clip;          ///< The second clip. Empty for no blend.
    std::optional<Span> range; ///< Trims the second clip.
    double start = 0;          ///< When the second clip starts, with Sync::time.
    Sync sync = Sync::phase;
    std::optional<double> duration;
    double least_duration = 0; ///< Of a blend without `duration` or a number of cycles.

    std::optional<Curve> weight;     ///< The second clip's share.
    std::optional<Curve> speed;      ///< Metres a second, in place of `weight`.
    std::vector<double> clip_speeds; ///< Of the two clips. Empty measures their root motion.
    std::vector<Mask> masks;         ///< With any, other bones follow the first clip alone.

    double phase_offset = 0; ///< The cycles by which the second clip is ahead.
    std::string align;       ///< A bone whose paths give the offset.

    std::vector<std::string> then;   ///< The clips of a sequence, after the first.
    std::vector<double> cross_fades; ///< One for all changes of clip, or one for each.

    std::optional<Easing> ease; ///< In place of the curve's own, or of linear cross-fades.
    RotationBlend rotation = RotationBlend::nlerp;

    bool mixes() const { return !clip.empty() || !then.empty(); }
};

} // namespace trailbake
