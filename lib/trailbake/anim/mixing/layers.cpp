#include "trailbake/anim/mixing/layers.h"

#include "trailbake/anim/mixing.h"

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
        Shares shares = at(time);
        for (double& share : shares.values) {
            share *= factor;
        }
        shares.values.front() += 1 - factor;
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
    Vec3 start; ///< Of the node. A turn that outweighs its layer is about this.

    Transform move_after(std::size_t knot, double time) const {
        const Shares shares = weights.at(mix(times[knot], time, 0.5));
        Travel travel;
        for (std::size_t index = shares.first; index < shares.end(); ++index) {
            const Layer& layer = layers->layers[index];
            if (!layer.roots.contains(node)) {
                continue;
            }
            const Travel& own = layer.roots.at(node);
            const double cycles = phase_of(layer, time) - phase_of(layer, times[knot]);
            travel = travel + own * (shares[index] * cycles);
            if (layers->arrives) {
                const Travel on_the_spot{own.turn, start.cross(own.turn), own.rise};
                travel = travel + on_the_spot * ((1 - shares[index]) * cycles);
            }
        }
        return carried(moves[knot], to_move(travel));
    }
};

Track with_root_motion(Track track, const std::shared_ptr<const Layers>& layers, int node,
                       const Weights& weights) {
    const auto path =
        std::make_shared<RootPath>(RootPath{layers,
                                            node,
                                            weights,
                                            integration_knots(weights, layers->duration),
                                            {{}},
                                            track.at(0).translation});
    path->moves.reserve(path->times.size());
    for (std::size_t knot = 1; knot < path->times.size(); ++knot) {
        path->moves.push_back(path->move_after(knot - 1, path->times[knot]));
    }
    return with_poses(std::move(track), [path](const Transform& pose, double time) {
        return carried(path->move_after(locate(path->times, time).index, time), pose);
    });
}

/// The layer's track in output time, without its root motion.
std::optional<Track> layer_track(const Layer& layer, int node) {
    const Clip played = repeat_clip(in_place(layer.clip, layer.roots), {}, layer.cycles, false);
    const std::optional<Track> track = played.track(node);
    return track ? retime_track(*track, layer.clock, {0, played.duration}) : track;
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
    const std::vector<double>& mask = layers->mask;
    const Weights weights = mask.empty() ? layers->weights : masked(layers->weights, mask[node]);
    const Track track = mix_tracks(std::move(tracks), weights, layers->duration, rotation_blend);
    return travels ? with_root_motion(track, layers, node, weights) : track;
}

/// Whether a layer has any weight within a span, or next to it.
bool has_weight(const Weights& weights, std::size_t layer, Span span) {
    const auto weighs = [&](double time) { return has_weight_at(weights, layer, time); };
    return weighs(span.from) || weighs(span.to) ||
           std::ranges::any_of(times_within(weights.corners, span), weighs);
}

/// The events of each layer that fall where it has any weight, in output time.
std::vector<Event> layer_events(const Layers& layers) {
    std::vector<Event> events;
    for (std::size_t index = 0; index < layers.layers.size(); ++index) {
        const Layer& layer = layers.layers[index];
        const Clock& clock = layer.clock;
        for (Event& event :
             retime_events(repeat_clip(layer.clip, {}, layer.cycles, false).events, clock,
                           {clock.clip_time(0), clock.clip_time(layers.duration)})) {
            if (has_weight(layers.weights, index, {event.time, event.end.value_or(event.time)})) {
                events.push_back(std::move(event));
            }
        }
    }
    sort_by_time(events);
    return events;
}

} // namespace

double whole_cycles(double phase) {
    // A phase this near to a whole number has reached it and not passed it.
    constexpr double rounding = 1e-6;
    return std::max(1.0, std::ceil(phase - rounding));
}

void repeat_until(const Rig& rig, Layer& layer, double end) {
    if (layer.clip.duration > 0) {
        layer.cycles = whole_cycles(layer.clock.clip_time(end) / layer.clip.duration);
    }
    if (layer.cycles > 1) {
        layer.clip = close_seam(rig, layer.clip, layer.roots);
    }
}

Clip mix_layers(const Rig& rig, const Layers& layers, RotationBlend rotation_blend) {
    const auto shared = std::make_shared<Layers>(layers);
    shared->weights = with_layer_ends(layers);
    return {.duration = layers.duration,
            .frame_rate = layers.layers.front().clip.frame_rate,
            .track =
                [shared, rig = std::make_shared<const Rig>(rig), rotation_blend](int node) {
                    return mixed_track(shared, node, rest_of(*rig, node), rotation_blend);
                },
            .events = layer_events(layers)};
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
        key.time = time;
        const Shares shares = layers.weights.at(time);
        for (const Layer& layer : layers.layers) {
            key.weights.push_back(shares[key.weights.size()]);
            key.phases.push_back(phase_of(layer, time));
        }
    }
    return report;
}

BlendReport report_layers(const Layers& opening, const Layers& sequence) {
    Layers all{opening.layers, sequence.weights, sequence.duration};
    all.layers.insert(all.layers.end(), sequence.layers.begin() + 1, sequence.layers.end());
    merge_times(all.weights.corners, times_within(opening.weights.corners, {0, opening.duration}));
    all.weights.at = [&](double time) {
        const Shares outer = sequence.weights.at(time);
        Shares shares = opening.weights.at(time);
        for (double& share : shares.values) {
            share *= outer[0];
        }
        for (std::size_t clip = 1; clip < outer.end(); ++clip) {
            shares.values.push_back(outer[clip]);
        }
        return shares;
    };
    return report_layers(all);
}

} // namespace trailbake
