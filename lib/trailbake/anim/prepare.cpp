#include "trailbake/anim/prepare.h"

#include "trailbake/anim/repeat.h"
#include "trailbake/anim/resample.h"
#include "trailbake/anim/retime.h"
#include "trailbake/core/error.h"

namespace trailbake {

std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling) {
    using Kind = Resampling::Kind;
    if (resampling.kind == Kind::rate) {
        return resampling.rate;
    }
    const bool keyed = resampling.kind == Kind::file ||
                       (resampling.kind == Kind::automatic && clip.resampled_by_engines);
    return keyed ? std::optional(clip.frame_rate) : std::nullopt;
}

Prepared prepare_clip(const Rig& rig, const std::vector<Clip>& /*all_clips*/, const Clip& chosen,
                      const MotionOptions& options) {
    Clip clip = chosen;
    if (const std::optional<double> rate = resample_rate(clip, options.resample)) {
        clip = resample(clip, *rate);
    }
    if (options.range) {
        clip = within("--range", [&] { return trim_clip(clip, *options.range); });
    }
    if (options.time_scale != 1) {
        clip = within("--time-scale", [&] { return scale_time(clip, options.time_scale); });
    }
    if (options.cycles || options.loop) {
        const Roots roots = find_roots(rig, clip, options.root);
        clip = within("--cycles", [&] {
            return repeat_clip(clip, roots, options.cycles.value_or(1), options.loop);
        });
    }
    return {clip};
}

} // namespace trailbake
