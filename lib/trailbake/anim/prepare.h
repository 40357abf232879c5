#pragma once

#include "trailbake/anim/layers.h"

namespace trailbake {

struct Resampling {
    enum class Kind {
        automatic, ///< `file` for a clip that engines resample, and otherwise `none`.
        file,      ///< At the clip's own frame rate.
        none,
        rate
    };
    Kind kind = Kind::automatic;
    double rate = 0; ///< Hz, for Kind::rate.
};

/// The edits that turn a clip of a file into the motion to bake.
struct MotionOptions {
    Resampling resample;
    std::optional<Span> range; ///< In the clip's own time. The result starts at 0.
    double time_scale = 1;     ///< 2 is twice as fast.
    std::optional<int> cycles;
    bool loop = false;
    /// The node whose travel adds up over cycles. Empty finds it, and "none" adds nothing up.
    std::string root;
    /// Mixes clips once they are trimmed and retimed, so that its times are output times.
    BlendOptions blend;
};

struct Prepared {
    Clip clip;
    BlendReport blend;
};

/// The rate at which `clip` is keyed; empty if its curves are used as they are.
std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling);

/// Applies `options` to `chosen`. The result refers to none of the arguments.
/// Errors name the option.
Prepared prepare_clip(const Rig& rig, const std::vector<Clip>& all_clips, const Clip& chosen,
                      const MotionOptions& options);

} // namespace trailbake
