#pragma once

#include "trailbake/curve/options.h"
#include "trailbake/mesh/options.h"
#include "trailbake/playback/effect.h"
#include "trailbake/rope/options.h"
#include "trailbake/rope/rigging.h"

namespace trailbake {

struct RopeRequest {
    const Rig& rig; ///< Has no nodes if there is no input file.
    int space = no_node;
    const RopeOptions& options;
    const rope::Rigging& rigging;
    const SmoothOptions& smooth;
    const PlaybackOptions& playback;
    const MaterialOptions& material;
    Playback moving_form = Playback::skinned; ///< For a rope that moves, if `playback` has none.
    std::span<const rope::Rigging> own = {};  ///< For each clip, if their times are their own.
    /// With no clip: of the rope's own.
    std::optional<double> duration = {};
    bool loop = false;

    /// How the rope is played if it moves.
    Playback form() const { return playback.form.value_or(moving_form); }
    const rope::Rigging& rigging_in(std::size_t clip) const {
        return own.empty() ? rigging : own[clip];
    }
    /// The node that an embedded rope is keyed in. The rope feels none of its motion.
    int held() const { return playback.embed ? space : no_node; }
    /// The node that an embedded rope hangs from, or that the skin of any other follows.
    int bone() const { return rigging.holder == no_node ? held() : rigging.holder; }
    /// Hz: the rate of a skin's keys if they lie on frames, and otherwise the clip's.
    double frame_rate(double clip_rate) const {
        const KeyRate& keys = playback.key_rate;
        return (keys.mode == KeyRate::Mode::file ? smooth.rate : keys.in_clip(clip_rate))
            .value_or(clip_rate);
    }
};

/// One mesh with an animation for each clip. With no clip the rig is at rest. A static rope is
/// the first frame of the first clip. Reads the files that the options name.
Effect bake_rope(const RopeRequest& request, std::span<const Clip> clips);

} // namespace trailbake
