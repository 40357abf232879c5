#include "trailbake/anim/mixing/layers.h"

#include <memory>
#include <numeric>

namespace trailbake {
namespace {

/// The most that any share moves over a span between corners.
double weight_change(const Weights& weights, Span span) {
    // Just inside, because a step on an end belongs to the neighbour.
    const double inset = std::min(step_margin, span.length() / 4);
    const Shares early = weights.at(span.from + inset);
    const Shares middle = weights.at(mix(span.from, span.to, 0.5));
    const Shares late = weights.at(span.to - inset);
    double change = 0;
    for (std::size_t index = early.first; index < late.end(); ++index) {
        change = std::max(change, std::abs(middle[index] - early[index]) +
                                      std::abs(late[index] - middle[index]));
    }
    return change;
}

/// The times of a table from 0 to `end`: the corners and, only where the weights change, even
/// pieces between them. There are `rate` a second, or more if a share would move by more than
/// about `largest_change` in one.
std::vector<double> weight_knots(const Weights& weights, double end, double rate,
                                 double largest_change) {
    const std::span<const double> inside = times_within(weights.corners, {0, end});
    std::vector<double> corners(inside.begin(), inside.end());
    if (corners.back() < end) {
        corners.push_back(end);
    }
    std::vector<double> knots{0};
    for (std::size_t index = 1; index < corners.size(); ++index) {
        const Span span{corners[index - 1], corners[index]};
        if (const double change = weight_change(weights, span); change > 0) {
            const double pieces =
                std::round(std::max(span.length() * rate, change / largest_change));
            for (int piece = 1; piece < pieces; ++piece) {
                knots.push_back(mix(span.from, span.to, piece / pieces));
            }
        }
        knots.push_back(span.to);
    }
    return knots;
}

/// A running total over output time: a table, and one more piece from the knot before a time.
template <class Value>
struct Integral {
    std::function<Value(const Value& total, Span piece)> add;
    std::vector<double> knots;
    std::vector<Value> totals;

    Value after(std::size_t knot, double time) const {
        return add(totals[knot], {knots[knot], time});
    }
    Value at(double time) const { return after(locate(knots, time).index, time); }
};

/// Its knots follow the weights and depend on no sample rate, so neither does the result.
template <class Value, class Add>
auto integrate(const Weights& weights, double end, const Value& zero, const Add& add) {
    // These keep a root's path within 0.1 mm over a change from a walk to a run, slow or sudden.
    constexpr double rate = 240;
    constexpr double largest_change = 1.0 / 32;
    Integral<Value> integral{add, weight_knots(weights, end, rate, largest_change), {zero}};
    integral.totals.reserve(integral.knots.size());
    for (std::size_t knot = 1; knot < integral.knots.size(); ++knot) {
        integral.totals.push_back(integral.after(knot - 1, integral.knots[knot]));
    }
    return std::make_shared<const Integral<Value>>(std::move(integral));
}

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

Track with_root_motion(Track track, const std::shared_ptr<const Layers>& layers, int node,
                       const Weights& weights) {
    // A turn that outweighs its layer is about this point.
    const Vec3 start = track.at(0).translation;
    const auto move_on = [=, shares_at = weights.at](const Transform& move, Span piece) {
        const Shares shares = shares_at(mix(piece.from, piece.to, 0.5));
        Travel travel;
        for (std::size_t index = shares.first; index < shares.end(); ++index) {
            const Layer& layer = layers->layers[index];
            if (!layer.roots.contains(node)) {
                continue;
            }
            const Travel& own = layer.roots.at(node);
            const double cycles = phase_of(layer, piece.to) - phase_of(layer, piece.from);
            travel = travel + own * (shares[index] * cycles);
            if (layers->arrives) {
                const Travel on_the_spot{own.turn, start.cross(own.turn), own.rise};
                travel = travel + on_the_spot * ((1 - shares[index]) * cycles);
            }
        }
        return carried(move, to_move(travel));
    };
    const auto path = integrate(weights, layers->duration, Transform{}, move_on);
    return with_poses(std::move(track), [path](const Transform& pose, double time) {
        return carried(path->at(time), pose);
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

/// The events of each layer that fall where it has any weight, in output time.
std::vector<Event> layer_events(const Layers& layers) {
    std::vector<Event> events;
    for (std::size_t index = 0; index < layers.layers.size(); ++index) {
        const Layer& layer = layers.layers[index];
        const auto weighs = [&](double time) { return has_weight_at(layers.weights, index, time); };
        const Clip played = repeat_clip(layer.clip, {}, layer.cycles, false);
        const Span shown{layer.clock.clip_time(0), layer.clock.clip_time(layers.duration)};
        for (Event& event : retime_events(played.events, layer.clock, shown)) {
            const Span span{event.time, event.end.value_or(event.time)};
            if (weighs(span.from) || weighs(span.to) ||
                std::ranges::any_of(times_within(layers.weights.corners, span), weighs)) {
                events.push_back(std::move(event));
            }
        }
    }
    sort_by_time(events);
    return events;
}

} // namespace

bool has_weight_at(const Weights& weights, std::size_t clip, double time) {
    return weights.at(time - step_margin)[clip] > 0 || weights.at(time + step_margin)[clip] > 0;
}

Weights curve_weights(const Curve& curve) {
    Weights weights{.corners = {0}};
    for (std::size_t key = 0; key < curve.keys.size(); ++key) {
        if (curve.keys[key] <= 0) {
            continue;
        }
        weights.corners.push_back(curve.keys[key]);
        if (key > 0 && saturate(curve.values[key]) != saturate(curve.values[key - 1]) &&
            (curve.easing == Easing::step || curve.keys[key] - curve.keys[key - 1] < step_margin)) {
            weights.steps.push_back(curve.keys[key]);
        }
    }
    weights.at = [shared = std::make_shared<const Curve>(curve)](double time) {
        const double share = saturate(value_at(*shared, time));
        return Shares{{1 - share, share}};
    };
    return weights;
}

Clock phase_clock(const Weights& weights, const std::vector<double>& periods, double end) {
    const auto period_at = [shares_at = weights.at, periods](double time) {
        const Shares shares = shares_at(time);
        return std::inner_product(shares.values.begin(), shares.values.end(), periods.begin(), 0.0);
    };
    // Two-point Gauss-Legendre quadrature. It reads neither end of a piece, where a step may be.
    const auto phases = integrate(weights, end, 0.0, [period_at](double phase, Span piece) {
        const double half = piece.length() / 2;
        const double middle = piece.from + half;
        const double spread = half / std::sqrt(3.0);
        return phase + half / period_at(middle - spread) + half / period_at(middle + spread);
    });
    // Newton's method. Between knots the rate is nearly constant, so few rounds reach rounding.
    const auto time_of = [phases, period_at](double phase) {
        constexpr int rounds = 4;
        const KeyPosition position = locate(phases->totals, phase);
        double time = value_at(phases->knots, position);
        for (int round = 0; round < rounds; ++round) {
            time += (phase - phases->after(position.index, time)) * period_at(time);
        }
        return time;
    };
    return {[phases](double time) { return phases->at(time); }, time_of};
}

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
    const auto track = [shared, rig = std::make_shared<const Rig>(rig), rotation_blend](int node) {
        return mixed_track(shared, node, rest_of(*rig, node), rotation_blend);
    };
    return {.duration = layers.duration,
            .frame_rate = layers.layers.front().clip.frame_rate,
            .track = track,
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
        BlendReport::Key& key = report.keys.emplace_back(BlendReport::Key{time});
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
