#include "trailbake/rope/cost.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

namespace trailbake::rope {
namespace {

constexpr std::size_t most_rope_targets = 4096; ///< The most that --max-targets takes.

} // namespace

double frame_rate_of(const RopeRequest& request, double clip_rate) {
    const KeyRate& keys = request.playback.key_rate;
    return keys.mode == KeyRate::Mode::file ? request.smooth.rate.value_or(clip_rate)
                                            : keys.in_clip(clip_rate).value_or(clip_rate);
}

Playback form_of(const RopeRequest& request) {
    return request.playback.form.value_or(request.moving_form);
}

std::size_t target_budget(const RopeRequest& request, std::span<const Clip> clips) {
    constexpr double unhurried_rate = 60;
    const double by_length = request.moving_form == Playback::morph
                                 ? sum_of(clips, &Clip::duration) * unhurried_rate
                                 : 0;
    return static_cast<std::size_t>(request.playback.max_targets.value_or(
        static_cast<int>(std::clamp<double>(by_length, portable_targets, most_rope_targets))));
}

void check_cost(const RopeRequest& request, std::span<const Clip> clips) {
    constexpr double fewest_targets_a_second = 10;
    const PlaybackOptions& playback = request.playback;
    if (form_of(request) == Playback::morph) {
        // Whoever sets a limit of their own has chosen to see fewer.
        const std::size_t most =
            playback.max_targets ? most_rope_targets : target_budget(request, clips);
        if (sum_of(clips, &Clip::duration) * fewest_targets_a_second > static_cast<double>(most)) {
            fail("{:g} s of rope is past the limit of {} morph targets, at {:g} a second. Use {}"
                 "--range or --playback skinned",
                 sum_of(clips, &Clip::duration), most, fewest_targets_a_second,
                 most < most_rope_targets ? "--max-targets, " : "");
        }
    }
    constexpr int default_joints = 48;
    const double keys = sum_of(clips, [&](const Clip& clip) {
        return clip.duration * frame_rate_of(request, clip.frame_rate) *
               playback.joints.value_or(default_joints);
    });
    if (form_of(request) != Playback::still && keys > limits::samples) {
        fail("{:.0f} keys is past the limit of {} for one rope. Use --range, a lower rate or fewer "
             "--joints",
             keys, limits::samples);
    }
}

} // namespace trailbake::rope
