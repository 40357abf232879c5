#pragma once

#include "trailbake/anim/edits.h"

namespace trailbake {

/// The shares of a run of clips, which sum to 1. The others, most of a long sequence, have none.
struct Shares {
    std::vector<double> values;
    std::size_t first = 0;

    std::size_t end() const { return first + values.size(); }
    double operator[](std::size_t clip) const {
        return clip >= first && clip < end() ? values[clip - first] : 0;
    }
};

/// The shares of some clips over output time.
struct Weights {
    std::function<Shares(double time)> at;
    /// Sorted, from 0. Between two of them each share changes smoothly; after the last it holds.
    std::vector<double> corners;
    std::vector<double> steps; ///< The corners at which a share jumps.
};

/// Whether a clip has any weight just before or just after `time`.
bool has_weight_at(const Weights& weights, std::size_t clip, double time);

/// Two shares, of which `curve` is the second. Values outside 0 to 1 count as the nearer of those.
Weights curve_weights(const Curve& curve);

/// The cycles played since time 0, when one cycle lasts the weighted mean of `periods`.
/// It is right up to `end`, and beyond if the weights no longer change.
Clock phase_clock(const Weights& weights, const std::vector<double>& periods, double end);

/// One clip's part in a blend or a sequence.
struct Layer {
    Clip clip;
    Roots roots; ///< Their travel is mixed as velocity. Without any, all is mixed as poses.
    Clock clock = steady_clock(0);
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

/// Mixes tracks of one node, all in output time, from 0 to `duration`.
///
/// Rotations take the shorter way at the moment a track gains weight, and keep to that side for as
/// long as it has any. Choosing anew at each time would pop when two pass 180 degrees apart.
/// Two that go on toward a whole turn apart would cancel, so the mix eases over to the shorter way
/// as they go from 180 to 270 degrees. It jumps only where a track or a weight does.
Track mix_tracks(std::vector<Track> tracks, const Weights& weights, double duration,
                 RotationBlend rotation_blend);

/// The layers as one clip, with no name. Poses are mixed in each node's local space.
/// Root motion is taken out before that and put back as the integral of the weighted velocities,
/// since a mix of places would slide the character whenever the weights change.
Clip mix_layers(const Rig& rig, const Layers& layers, RotationBlend rotation_blend);

/// `base` for `duration`, plus the second of `weights` times what `layer` differs by from the start
/// of `reference`. As in three.js, translations and scales add, and rotations turn about the bone's
/// own axes.
Clip add_layer(const Rig& rig, const Clip& base, const Layer& layer, const Clip& reference,
               const Weights& weights, double duration);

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
