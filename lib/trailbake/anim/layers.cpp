#include "trailbake/anim/layers.h"

#include "trailbake/anim/mix_tracks.h"
#include "trailbake/anim/repeat.h"

#include <memory>

namespace trailbake {
namespace {

/// Cycles from the clip's start.
double phase_of(const Layer& layer, double time) {
    if (layer.clip.duration == 0) {
        return 0;
    }
    return std::clamp(layer.clock.clip_time(time) / layer.clip.duration, 0.0, layer.cycles);
}

/// The weights, with a corner wherever a layer starts or stops.
Weights with_layer_ends(const Layers& layers) {
    Weights weights = layers.weights;
    for (const Layer& layer : layers.layers) {
        for (const double end : {0.0, layer.clip.duration * layer.cycles}) {
            const double time = layer.clock.output_time(end);
            if (time > step_margin && time < layers.duration - step_margin) {
                weights.corners.push_back(time);
            }
        }
    }
    sort_times(weights.corners);
    return weights;
}

Weights masked(Weights weights, double factor) {
    weights.at = [at = std::move(weights.at), factor](double time) {
        std::vector<double> shares = at(time);
        for (double& share : shares) {
            share *= factor;
        }
        shares.front() += 1 - factor;
        return shares;
    };
    return weights;
}

/// Where root motion has taken one node.
struct RootPath {
    std::shared_ptr<const Layers> layers;
    int node = 0;
    Weights weights;
    std::vector<double> times;
    std::vector<Transform> moves;

    Transform move_after(std::size_t knot, double time) const {
        const std::vector<double> shares = weights.at(mix(times[knot], time, 0.5));
        Travel travel;
        for (std::size_t index = 0; index < shares.size(); ++index) {
            const Layer& layer = layers->layers[index];
            if (shares[index] > 0 && layer.roots.contains(node)) {
                const double cycles = phase_of(layer, time) - phase_of(layer, times[knot]);
                travel = travel + layer.roots.at(node) * (shares[index] * cycles);
            }
        }
        return carried(moves[knot], to_move(travel));
    }
};

Track with_root_motion(Track track, const std::shared_ptr<const Layers>& layers, int node,
                       const Weights& weights) {
    const auto path = std::make_shared<RootPath>(
        RootPath{layers, node, weights, integration_knots(weights, layers->duration), {{}}});
    path->moves.reserve(path->times.size());
    for (std::size_t knot = 1; knot < path->times.size(); ++knot) {
        path->moves.push_back(path->move_after(knot - 1, path->times[knot]));
    }
    track.at = [at = std::move(track.at), path](double time) {
        return carried(path->move_after(locate(path->times, time).index, time), at(time));
    };
    return track;
}

/// The layer's track in output time, without its root motion.
std::optional<Track> layer_track(const Layer& layer, int node) {
    const Clip played = repeat_clip(in_place(layer.clip, layer.roots), {}, layer.cycles, false);
    const std::optional<Track> track = played.track(node);
    if (!track) {
        return std::nullopt;
    }
    return retime_track(*track, layer.clock, {0, played.duration});
}

std::optional<Track> mixed_track(const std::shared_ptr<const Layers>& layers, int node,
                                 const Transform& rest, RotationBlend rotation_blend) {
    std::vector<Track> tracks;
    tracks.reserve(layers->layers.size());
    bool keyed = false;
    bool travels = false;
    for (const Layer& layer : layers->layers) {
        std::optional<Track> track = layer_track(layer, node);
        keyed = keyed || track;
        travels = travels || layer.roots.contains(node);
        tracks.push_back(track ? std::move(*track) : still_track(rest));
    }
    if (!keyed) {
        return std::nullopt;
    }
    const Weights weights =
        layers->mask.empty() ? layers->weights : masked(layers->weights, layers->mask[node]);
    const Track track = mix_tracks(std::move(tracks), weights, layers->duration, rotation_blend);
    return travels ? with_root_motion(track, layers, node, weights) : track;
}

} // namespace

Clip mix_layers(const Rig& rig, const Layers& layers, RotationBlend rotation_blend) {
    const auto shared = std::make_shared<Layers>(layers);
    shared->weights = with_layer_ends(layers);
    std::vector<Transform> rests;
    rests.reserve(rig.nodes.size());
    for (const Node& node : rig.nodes) {
        rests.push_back(node.rest);
    }
    return {.duration = layers.duration,
            .frame_rate = layers.layers.front().clip.frame_rate,
            .track = [shared, rests = std::move(rests), rotation_blend](int node) {
                return mixed_track(shared, node, rests[node], rotation_blend);
            }};
}

BlendReport report_layers(const Layers& layers) {
    BlendReport report;
    for (const Layer& layer : layers.layers) {
        report.clips.push_back(layer.clip.name);
        report.durations.push_back(layer.clip.duration);
    }
    const double rate = layers.layers.front().clip.frame_rate;
    for (const double time : weight_knots(with_layer_ends(layers), layers.duration, rate, 1)) {
        BlendReport::Key& key = report.keys.emplace_back();
        key = {time, layers.weights.at(time)};
        for (const Layer& layer : layers.layers) {
            key.phases.push_back(phase_of(layer, time));
        }
    }
    return report;
}

} // namespace trailbake
