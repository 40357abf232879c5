#pragma once

#include <optional>

#include <optional>

namespace trailbake {

enum class Playback { skinned, still, morph }; // `still` is "static" to users.

/// How an effect is to be played; shared by trails and ropes.
struct PlaybackOptions {
    std::optional<Playback> form;   ///< Skinned for whatever moves.
    std::optional<int> joints;      ///< In the whole skin.
    std::optional<int> max_targets; ///< For each clip.
    bool embed = false;
};

/// WebGL 2 promises 256 layers in a texture array, which is where three.js keeps morph targets.
constexpr int portable_targets = 255;

} // namespace trailbake
