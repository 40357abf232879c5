#include "trailbake/anim/prepare.h"

#include "trailbake/anim/blend.h"
#include "trailbake/anim/repeat.h"
#include "trailbake/anim/resample.h"
#include "trailbake/anim/retime.h"
#include "trailbake/anim/sequence.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

Clip trimmed(const Clip& clip, const std::optional<Span>& range, const Edits& options) {
    const std::optional<double> rate = resample_rate(clip, options.resample);
    const Clip keyed = rate ? resample(clip, *rate) : clip;
    return range ? trim_clip(keyed, *range) : keyed;
}

Clip paced(const Clip& clip, const Edits& options) {
    return options.time_scale == 1 ? clip : scale_time(clip, options.time_scale);
}

Clip repeated(const Rig& rig, const Clip& clip, std::optional<int> cycles, const Edits& options) {
    if (!cycles && !options.loop) {
        return clip;
    }
    if (cycles && clip.duration * *cycles > limits::seconds) {
        fail("--cycles: {} cycles of {:g} s are past the limit of {:g} s. Give fewer", *cycles,
             clip.duration, limits::seconds);
    }
    return repeat_clip(clip, find_roots(rig, clip, options.root), cycles.value_or(1), options.loop);
}

Layers lay_out(const Rig& rig, const Clip& first, const Edits& options) {
    const Mixing& blend = options.blend;
    if (blend.then.empty()) {
        const Clip second =
            within("--blend-range", [&] { return trimmed(*blend.second, blend.range, options); });
        return blend_layers(rig, first, paced(second, options), options);
    }
    std::vector<Clip> clips{first};
    clips.reserve(blend.then.size() + 1);
    for (const Clip* next : blend.then) {
        clips.push_back(paced(trimmed(*next, std::nullopt, options), options));
    }
    return sequence_layers(rig, clips, options);
}

} // namespace

std::optional<double> resample_rate(const Clip& clip, const Resampling& resampling) {
    using Mode = Resampling::Mode;
    if (resampling.mode == Mode::rate) {
        return resampling.rate;
    }
    const bool keyed = resampling.mode == Mode::file ||
                       (resampling.mode == Mode::automatic && clip.resampled_by_engines);
    return keyed ? std::optional(clip.frame_rate) : std::nullopt;
}

Prepared prepare_clip(const Rig& rig, const Clip& chosen, const Edits& options) {
    const Mixing& blend = options.blend;
    const Clip first = within("--range", [&] { return trimmed(chosen, options.range, options); });
    if (blend.second == nullptr && blend.then.empty()) {
        return {repeated(rig, paced(first, options), options.cycles, options)};
    }
    const Layers layers = lay_out(rig, paced(first, options), options);
    // A blend has spent --cycles on its clips. A sequence repeats as a whole.
    const std::optional<int> cycles = blend.then.empty() ? std::nullopt : options.cycles;
    Prepared mixed{repeated(rig, mix_layers(rig, layers, blend.rotation), cycles, options),
                   report_layers(layers)};
    mixed.clip.name = join(mixed.blend.clips, "+");
    return mixed;
}

} // namespace trailbake
