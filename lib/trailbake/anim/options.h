#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/given_time.h"

#include <optional>
#include <variant>

namespace trailbake {

struct Resampling {
    enum class Mode {
        automatic, ///< `file` for a clip that engines resample, and otherwise `none`.
        file,      ///< At the clip's own frame rate.
        cubic,     ///< The same, with rotations joined as Unity joins them.
        none,
        rate
    };
    Mode mode = Mode::automatic;
    double rate = 0; ///< Hz, for Mode::rate.

    bool operator==(const Resampling&) const = default;
};

enum class Sync {
    phase, ///< Both clips are at the same fraction of their cycles.
    time   ///< Both clips are at the output time.
};

enum class RotationBlend { nlerp, slerp };

/// The parts of the root's travel that add up from one cycle or clip to the next.
enum class RootAxes { xz, xyz };

/// The part of the weight that a bone and its descendants take.
struct Mask {
    std::string bone;
    double share = 1;

    bool operator==(const Mask&) const = default;
};

/// Seconds. Long enough to hide a change of pose, and short enough to keep an attack's start.
constexpr double default_cross_fade = 0.2;

/// A curve, or the JSON or CSV file that holds it.
using CurveSource = std::variant<TimeCurve<double>, Path>;

/// A blend of two clips, then a sequence, and an additive layer over both. Each is optional. All
/// times are output times, but for ranges.
struct BlendOptions {
    std::string clip;              ///< The second clip. Empty for no blend.
    std::optional<TimeSpan> range; ///< Trims the second clip, in its own time.
    Time start;                    ///< When the second clip starts, with Sync::time.
    Sync sync = Sync::phase;
    std::optional<Time> duration;

    std::optional<CurveSource> weight; ///< The second clip's share.
    std::optional<CurveSource> speed;  ///< Metres a second, in place of `weight`.
    std::vector<double> clip_speeds;   ///< Of the two clips. Empty measures their root motion.
    std::vector<Mask> masks;           ///< With any, other bones follow the first clip alone.

    double phase_offset = 0; ///< The cycles by which the second clip is ahead.
    std::string align;       ///< A bone whose paths give the offset.

    std::vector<std::string> then; ///< The clips of a sequence after the first: CLIP or CLIP@A:B.
    std::vector<Time> cross_fades; ///< One for all changes of clip, or one for each.

    std::string add;                       ///< The additive clip, named in the same way.
    std::optional<CurveSource> add_weight; ///< By default 1.
    Time add_start;

    std::optional<Easing> ease; ///< In place of the curve's own, or of linear cross-fades.
    RotationBlend rotation = RotationBlend::nlerp;

    bool mixes() const { return !clip.empty() || !then.empty() || !add.empty(); }
};

/// A blend travels at its `speed`, the way that its feet lead.
struct AtBlendSpeed {
    bool operator==(const AtBlendSpeed&) const = default;
};

/// The edits that turn a clip of a file into the motion to bake.
struct MotionOptions {
    Resampling resample;
    std::optional<TimeSpan> range; ///< In the clip's own time. The result starts at 0.
    double time_scale = 1;         ///< 2 is twice as fast.
    bool reverse = false;
    std::optional<int> cycles;
    bool loop = false;
    /// The bone whose travel adds up over cycles. Empty finds it, and "none" adds nothing up.
    std::string root;
    RootAxes root_axes = RootAxes::xz;
    bool mirror = false;
    /// Metres a second in the world, added last.
    std::optional<std::variant<Vec3, AtBlendSpeed>> travel;
    /// Mixes clips once they are trimmed and retimed, so that its times are output times.
    BlendOptions blend;

    std::optional<Vec3> velocity() const {
        return travel && travel->index() == 0 ? std::optional(std::get<Vec3>(*travel))
                                              : std::nullopt;
    }
};

} // namespace trailbake
