#pragma once

#include "trailbake/playback/effect.h"
#include "trailbake/trail/moving/moving.h"

namespace trailbake {

/// The setups of one trail's clips differ only in timing and shape.
struct TrailClip {
    const Clip& clip;
    const std::optional<Clip>& unkeyed; ///< Keys on frames smear a jump, so it is sought in this.
    const TrailSetup& setup;
};

/// One mesh with an animation for each clip that draws anything. A static trail takes one clip.
Effect bake_trail(const TrailRequest& request, std::span<const TrailClip> clips);

} // namespace trailbake
