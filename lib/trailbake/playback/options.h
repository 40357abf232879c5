#pragma once

#include <optional>

namespace trailbake {

enum class Playback { skinned, still, morph }; // `still` is "static" to users.

enum class Engine { godot, unity, unreal };

/// Where the keys of a skin lie. Most engines keep only keys that are on frames.
struct KeyRate {
    enum class Mode {
        file, ///< On the clip's own frames.
        rate,
        adaptive ///< Wherever the tolerance needs them.
    };
    Mode mode = Mode::file;
    double rate = 0; ///< Hz, for Mode::rate.

    /// Keys a second in a clip of this rate; empty if they adapt.
    std::optional<double> in_clip(double frame_rate) const {
        return mode == Mode::adaptive ? std::nullopt
                                      : std::optional(mode == Mode::file ? frame_rate : rate);
    }
    bool operator==(const KeyRate&) const = default;
};

/// How an effect is to be played; shared by trails and ropes.
struct PlaybackOptions {
    std::optional<Playback> form;   ///< Skinned for whatever moves.
    std::optional<int> joints;      ///< In the whole skin.
    std::optional<int> max_targets; ///< In the mesh, for all its clips.
    bool embed = false;
    KeyRate key_rate;
    std::optional<int> max_triangles; ///< The bounds triangle included.
    std::optional<double> max_error;  ///< Metres. A bake whose measured error is larger fails.
    std::optional<Engine> engine;
};

/// WebGL 2 promises 256 layers in a texture array, which is where three.js keeps morph targets.
constexpr int portable_targets = 255;

} // namespace trailbake
