#include "trailbake/anim/prepare.h"

#include "trailbake/anim/blend.h"
#include "trailbake/anim/names.h"
#include "trailbake/anim/repeat.h"
#include "trailbake/anim/resample.h"
#include "trailbake/anim/retime.h"
#include "trailbake/anim/sequence.h"
#include "trailbake/core/error.h"
#include "trailbake/core/limits.h"

namespace trailbake {
namespace {

Clip trimmed(const Clip& clip, const std::optional<Span>& range, const MotionOptions& options) {
    const std::optional<double> rate = resample_rate(clip, options.resample);
    const Clip keyed = rate ? resample(clip, *rate) : clip;
    return range ? trim_clip(keyed, *range) : keyed;
}

Clip paced(const Clip& clip, const MotionOptions& options) {
    if (options.time_scale == 1) {
        return clip;
    }
    return within("--time-scale", [&] { return scale_time(clip, options.time_scale); });
}

Clip repeated(const Rig& rig, const Clip& clip, std::optional<int> cycles,
              const MotionOptions& options) {
    if (!cycles && !options.loop) {
        return clip;
    }
    if (cycles && clip.duration * *cycles > limits::seconds) {
        fail("--cycles: {} cycles of {:g} s are past the limit of {:g} s. Give fewer", *cycles,
             clip.duration, limits::seconds);
    }
    return repeat_clip(clip, find_roots(rig, clip, options.root), cycles.value_or(1), options.loop);
}

Layers lay_out(const Rig& rig, const std::vector<Clip>& all_clips, const Clip& first,
               const MotionOptions& options) {
    const BlendOptions& blend = options.blend;
    if (blend.then.empty()) {
        const Clip found = within("--blend", [&] { return find_clip(all_clips, blend.clip); });
        const Clip second =
            within("--blend-range", [&] { return trimmed(found, blend.range, options); });
        return blend_layers(rig, first, paced(second, options), options);
    }
    std::vector<Clip> clips{first};
    clips.reserve(blend.then.size() + 1);
    for (const std::string& name : blend.then) {
        const Clip found = within("--then", [&] { return find_clip(all_clips, name); });
        clips.push_back(paced(trimmed(found, std::nullopt, options), options));
    }
    return sequence_layers(rig, clips, options);
}

} // namespace

std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling) {
    using Kind = Resampling::Kind;
    if (resampling.kind == Kind::rate) {
        return resampling.rate;
    }
    const bool keyed = resampling.kind == Kind::file ||
                       (resampling.kind == Kind::automatic && clip.resampled_by_engines);
    return keyed ? std::optional(clip.frame_rate) : std::nullopt;
}

Prepared prepare_clip(const Rig& rig, const std::vector<Clip>& all_clips, const Clip& chosen,
                      const MotionOptions& options) {
    const BlendOptions& blend = options.blend;
    const Clip first = within("--range", [&] { return trimmed(chosen, options.range, options); });
    if (!blend.mixes()) {
        return {repeated(rig, paced(first, options), options.cycles, options)};
    }
    const Layers layers = lay_out(rig, all_clips, paced(first, options), options);
    // A blend has spent --cycles on its clips. A sequence repeats as a whole.
    const std::optional<int> cycles = blend.then.empty() ? std::nullopt : options.cycles;
    return {repeated(rig, mix_layers(rig, layers, blend.rotation), cycles, options),
            report_layers(layers)};
}

} // namespace trailbake
