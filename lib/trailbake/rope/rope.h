#pragma once

#include "trailbake/curve/options.h"
#include "trailbake/mesh/options.h"
#include "trailbake/playback/effect.h"
#include "trailbake/playback/options.h"
#include "trailbake/rope/options.h"
#include "trailbake/rope/rigging.h"

namespace trailbake {

/// What was baked from one clip, or from a file of points.
struct RopeReport {
    const Clip* clip = nullptr;
    double duration = 0; ///< 0 for a static rope.
    StripErrors errors;
};

struct Rope {
    Baked baked;
    rope::Edges outline;             ///< Of the first frame.
    double length = 0;               ///< Of that centre line, in metres.
    double rest_length = 0;          ///< What a hung rope was given, and otherwise `length`.
    double tile_length = 0;          ///< Metres for each 1 of u.
    std::vector<RopeReport> reports; ///< One for each animation, or one for a static rope.
};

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
};

/// One mesh with an animation for each clip. With no clip the rig is at rest. A static rope is
/// the first frame of the first clip. Reads the files that the options name.
Rope bake_rope(const RopeRequest& request, std::span<const Clip> clips);

} // namespace trailbake
