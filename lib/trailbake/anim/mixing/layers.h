#pragma once

#include "trailbake/anim/mixing/weights.h"

namespace trailbake {

/// One clip's part in a blend or a sequence.
struct Layer {
    Clip clip;
    Roots roots; ///< Their travel is mixed as velocity. Without any, all is mixed as poses.
    Clock clock;
    double cycles = 1; ///< How often the clip plays before it holds its last pose.
};

/// The whole number of cycles, at least 1, that takes in `phase`.
double whole_cycles(double phase);

/// Gives a layer the cycles to last until output time `end`.
void repeat_until(const Rig& rig, Layer& layer, double end);

/// Blends, masks and sequences are all this.
struct Layers {
    std::vector<Layer> layers;
    Weights weights;
    double duration = 0;
    /// For each track, a factor on the weights of all layers but the first, which takes what they
    /// give up. Empty for none.
    std::vector<double> mask;
    /// Whether each layer's turn and rise count in full, whatever its weight. In a sequence they
    /// are where a clip arrives: a fade must not take 9 degrees from a quarter turn.
    bool arrives = false;
};

/// The layers as one clip, with no name. Poses are mixed in each node's local space.
/// Root motion is taken out before that and put back as the integral of the weighted velocities,
/// since a mix of places would slide the character whenever the weights change.
Clip mix_layers(const Rig& rig, const Layers& layers, RotationBlend rotation_blend);

/// What each clip of a blend or sequence was doing, for the metadata. Empty for a single clip.
struct BlendReport {
    struct Key {
        double time = 0;
        std::vector<double> weights; ///< Before any mask.
        std::vector<double> phases;  ///< Cycles from the clip's start: 2.5 is half of the third.
    };
    std::vector<std::string> clips;
    std::vector<double> durations; ///< Of one cycle of each clip, once trimmed and retimed.
    std::vector<Key> keys; ///< On the weights' corners, and on each frame while they change.
};

BlendReport report_layers(const Layers& layers);

/// The same for a sequence whose first clip is the mix of `opening`.
BlendReport report_layers(const Layers& opening, const Layers& sequence);

} // namespace trailbake
