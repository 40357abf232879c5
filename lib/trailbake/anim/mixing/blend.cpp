#include "trailbake/anim/prepare.h"
#include "trailbake/core/context.h"

namespace trailbake {
namespace {

/// Several for each frame of a usual cycle. A multiple of 2, 3, 4 and 5, as usual offsets are.
constexpr std::size_t cycle_samples = 240;

/// Metres. A smaller swing is noise, and has no phase.
constexpr double least_swing = 1e-4;

/// The bone's places over one cycle, about their mean.
std::vector<Vec3> swing_of(const Rig& rig, const Layer& layer, int bone) {
    const Clip clip = in_place(layer.clip, layer.roots);
    check_clip_length(clip);
    const Motion motion = make_motion(rig, clip, {bone});
    std::vector<Vec3> places(cycle_samples);
    Vec3 mean = Vec3::Zero();
    for (std::size_t index = 0; index < cycle_samples; ++index) {
        const double time = clip.duration * static_cast<double>(index) / cycle_samples;
        places[index] = motion.at(time).front().translation();
        mean += places[index] / double{cycle_samples};
    }
    places = mapped(places, [&](const Vec3& place) -> Vec3 { return place - mean; });
    if (largest_of(places, &Vec3::norm) < least_swing) {
        fail("'{}' does not swing in '{}'. Name a bone that does, such as a foot",
             rig.nodes[bone].name, clip.name);
    }
    return places;
}

/// Where a cyclic series is greatest, in cycles: the top of a parabola through three samples.
double peak_of(const std::vector<double>& series) {
    const auto best = static_cast<std::size_t>(std::ranges::max_element(series) - series.begin());
    const double before = series[(best + cycle_samples - 1) % cycle_samples];
    const double after = series[(best + 1) % cycle_samples];
    const double bend = 2 * series[best] - before - after;
    const double between = bend > 0 ? (after - before) / (2 * bend) : 0;
    return (static_cast<double>(best) + between) / cycle_samples;
}

/// The offset at which two swings are most alike as a whole.
double best_match(const std::vector<Vec3>& first, const std::vector<Vec3>& second) {
    std::vector<double> likeness(cycle_samples);
    for (std::size_t shift = 0; shift < cycle_samples; ++shift) {
        for (std::size_t index = 0; index < cycle_samples; ++index) {
            likeness[shift] += dot(first[index], second[(index + shift) % cycle_samples]);
        }
    }
    return peak_of(likeness);
}

/// The phase at which a foot is furthest forward, and about to land. Forward is the way that it
/// goes while lifted. Empty if the path is too flat to be a step.
std::optional<double> foot_strike(const std::vector<Vec3>& swing) {
    // Of the area that the path encloses, against the square of its reach.
    constexpr double least_lift = 0.05;
    Vec3 forward = Vec3::Zero();
    const double reach = largest_of(swing, &Vec3::norm);
    for (std::size_t index = 0; index < cycle_samples; ++index) {
        const Vec3& from = swing[index];
        const Vec3& to = swing[(index + 1) % cycle_samples];
        forward += (to - from) * mix(from.y(), to.y(), 0.5);
    }
    if (forward.norm() < least_lift * reach * reach) {
        return std::nullopt;
    }
    return peak_of(mapped(swing, [&](const Vec3& place) { return dot(place, forward); }));
}

/// The part of a cycle, from 0 to 1, by which `second` must run ahead to be in step with `first`.
/// A bone that steps like a foot then lands at once in both; any other has its paths most alike.
/// Throws if the bone holds still in either.
double find_phase_offset(const Rig& rig, const Layer& first, const Layer& second, int bone) {
    const std::vector<Vec3> reference = swing_of(rig, first, bone);
    const std::vector<Vec3> shifted = swing_of(rig, second, bone);
    double offset = best_match(reference, shifted);

    // Strikes that are further than this from the match are not the same event.
    constexpr double same_event = 0.25;
    const std::optional<double> first_strike = foot_strike(reference);
    const std::optional<double> second_strike = foot_strike(shifted);
    if (first_strike && second_strike) {
        const double change = std::remainder(*second_strike - *first_strike - offset, 1);
        offset += std::abs(change) < same_event ? change : 0;
    }
    // Rounded, so that --phase-offset can repeat it and clips that are in step get exactly 0.
    constexpr double parts = 1e4;
    return std::fmod(std::round(offset * parts) + parts, parts) / parts;
}

/// Metres a second along the ground.
double own_speed(const Rig& rig, const Clip& clip, std::optional<int> root) {
    if (!stays_in_place(rig, clip, root)) {
        return root_speed(rig, clip, root);
    }
    const double speed = stride_velocity(rig, clip).norm();
    note("{}: its planted feet stand for {:.2f} m/s", clip.name, speed);
    return speed;
}

/// The speed curve, as the share of the way from one clip's speed to the other's.
Curve weight_from_speed(const Rig& rig, const Clip& first, const Clip& second,
                        const Edits& options) {
    // Metres a second. Clips that differ by less cannot be told apart by speed.
    constexpr double least_difference = 0.01;
    const std::vector<double>& given = options.given.blend.clip_speeds;
    if (!given.empty() && given.size() != 2) {
        fail("--clip-speeds: give two speeds, one for each clip, such as 1.4,4");
    }
    const double from =
        given.empty() ? own_speed(rig, first, options.root) : given[0] * options.given.time_scale;
    const double to =
        given.empty() ? own_speed(rig, second, options.root) : given[1] * options.given.time_scale;
    if (std::abs(to - from) < least_difference) {
        fail("--speed: '{}' and '{}' both travel at {:.2f} m/s. Give the speeds that they stand "
             "for with --clip-speeds",
             first.name, second.name, from);
    }
    Curve curve = *options.blend.speed;
    const auto asked = std::ranges::minmax(curve.values);
    if (asked.min < std::min(from, to) - least_difference ||
        asked.max > std::max(from, to) + least_difference) {
        note("--speed goes outside the {:.2f} m/s of '{}' and the {:.2f} m/s of '{}', where the "
             "nearer clip plays alone",
             from, first.name, to, second.name);
    }
    for (double& value : curve.values) {
        value = (value - from) / (to - from);
    }
    return curve;
}

Weights blend_weights(const Rig& rig, const Clip& first, const Clip& second, const Edits& options) {
    const Mixing& blend = options.blend;
    Weights weights = curve_weights(options.eased(
        blend.weight ? *blend.weight : weight_from_speed(rig, first, second, options)));
    if (blend.speed && options.given.blend.sync == Sync::phase &&
        first.duration * second.duration > 0) {
        // A cycle in step mixes strides and periods, so the slower clip's speed counts for longer.
        weights.at = [at = weights.at, ratio = first.duration / second.duration](double time) {
            const Shares shares = at(time);
            const double share = shares[1] * ratio / (shares[1] * ratio + shares[0]);
            return Shares{{1 - share, share}};
        };
    }
    return weights;
}

/// A mask on a lower bone replaces one above it.
std::vector<double> mask_factors(const Rig& rig, const std::map<int, double>& masks) {
    if (masks.empty()) {
        return {};
    }
    std::vector<double> factors(rig.nodes.size());
    for (int node = 0; node < static_cast<int>(factors.size()); ++node) {
        const int parent = rig.nodes[node].parent;
        const double inherited = parent == no_node ? 0 : factors[parent];
        factors[node] = masks.contains(node) ? masks.at(node) : inherited;
    }
    for (const Property& property : rig.properties) {
        factors.push_back(property.node == no_node ? 0 : factors[property.node]);
    }
    return factors;
}

Clock cycle_clock(const Clock& phase, double offset, double period) {
    return {[=](double time) { return (phase.clip_time(time) + offset) * period; },
            [=](double time) { return phase.output_time(time / period - offset); }};
}

double least_length(const Layers& layers, const Edits& options) {
    return std::max(layers.weights.corners.back(), options.blend.least_duration);
}

/// Sets the clocks, and returns the length: by default up to the end of the cycle in which the
/// weight stops changing.
double sync_by_phase(Layers& layers, double offset, const Edits& options) {
    // A pose has no pace of its own, and takes the other clip's.
    std::vector<double> periods{layers.layers[0].clip.duration, layers.layers[1].clip.duration};
    std::ranges::replace(periods, 0.0, std::ranges::max(periods));

    const double settled = std::min(least_length(layers, options), limits::seconds);
    const Clock phase =
        phase_clock(layers.weights, periods, options.blend.duration.value_or(settled));
    layers.layers[0].clock = cycle_clock(phase, 0, periods[0]);
    layers.layers[1].clock = cycle_clock(phase, offset, periods[1]);
    if (options.blend.duration) {
        return *options.blend.duration;
    }
    return phase.output_time(options.given.cycles ? *options.given.cycles
                                                  : whole_cycles(phase.clip_time(settled)));
}

/// Sets the clocks, and returns the length: by default until both clips and the weight have ended.
double sync_by_time(Layers& layers, double offset, const Edits& options) {
    const double first = layers.layers[0].clip.duration;
    const double second = layers.layers[1].clip.duration;
    layers.layers[1].clock = steady_clock(options.blend.start - offset * second);
    if (options.given.cycles) {
        return *options.given.cycles * (first > 0 ? first : second);
    }
    return options.blend.duration.value_or(
        std::max({first, options.blend.start + second, least_length(layers, options)}));
}

/// When one clip plays. The first has no fade in and the last no fade out: they hold.
struct Turn {
    Span span;
    double fade_in = 0;
    std::optional<double> fade_out;
};

/// The length of each change of clip. Only the default shrinks to fit.
std::vector<double> fade_lengths(const std::vector<Clip>& clips, const std::vector<double>& given) {
    // A length that was read off a screen is rounded.
    constexpr double slack = 1e-3;
    const std::size_t changes = clips.size() - 1;
    if (given.size() > 1 && given.size() != changes) {
        fail("there are {} lengths for {} changes of clip. Give one for all, or one for each",
             given.size(), changes);
    }
    std::vector<double> fades = given;
    fades.resize(changes, given.empty() ? default_cross_fade : given.front());
    for (std::size_t index = 0; index < fades.size(); ++index) {
        for (const Clip* clip : {&clips[index], &clips[index + 1]}) {
            if (clip->duration == 0) {
                continue;
            }
            if (!given.empty() && fades[index] > clip->duration + slack) {
                fail("{:g} s is longer than '{}'. Give at most {:g}", fades[index], clip->name,
                     clip->duration);
            }
            fades[index] = std::min(fades[index], clip->duration);
        }
    }
    return fades;
}

std::vector<Turn> take_turns(const std::vector<Clip>& clips, const std::vector<double>& fades) {
    std::vector<Turn> turns(clips.size());
    for (std::size_t index = 0; index < clips.size(); ++index) {
        Turn& turn = turns[index];
        if (index > 0) {
            turn.fade_in = fades[index - 1];
            turn.span.from = turns[index - 1].span.to - turn.fade_in;
        }
        if (index < fades.size()) {
            turn.fade_out = fades[index];
        }
        const double fading = turn.fade_in + turn.fade_out.value_or(0);
        turn.span.to =
            turn.span.from + (clips[index].duration > 0 ? clips[index].duration : fading);
    }
    return turns;
}

/// How far a fade that ends at `end` has come. One of no length is a cut.
double fade_progress(double time, double end, double length, Easing easing) {
    if (length < step_margin || easing == Easing::step) {
        return time >= end - float_time_slack ? 1 : 0;
    }
    const double fraction = saturate(1 - (end - time) / length);
    return easing == Easing::smooth ? smoothstep(fraction) : fraction;
}

/// Each clip has the lesser of its two fades, and then all are scaled to sum to 1.
Shares turn_shares(const std::vector<Turn>& turns, double time, Easing easing) {
    const auto playing = std::ranges::partition_point(
        turns.begin(), turns.end() - 1, [&](const Turn& turn) { return turn.span.to < time; });
    Shares shares{{}, static_cast<std::size_t>(playing - turns.begin())};
    for (double entered = 1;
         shares.end() < turns.size() && (entered > 0 || turns[shares.end()].span.from <= time);) {
        const Turn& turn = turns[shares.end()];
        const double left =
            turn.fade_out ? fade_progress(time, turn.span.to, *turn.fade_out, easing) : 0;
        shares.values.push_back(std::min(std::exchange(entered, left), 1 - left));
    }
    const double total = sum_of(shares.values);
    for (double& share : shares.values) {
        share /= total;
    }
    return shares;
}

Weights turn_weights(const std::vector<Turn>& turns, Easing easing) {
    Weights weights{[turns, easing](double time) { return turn_shares(turns, time, easing); }};
    for (const Turn& turn : turns) {
        const Span& span = turn.span;
        const double out = turn.fade_out.value_or(0);
        append(weights.corners, {span.from, span.to});
        if (turn.fade_in + out > span.length()) {
            weights.corners.push_back(mix(span.from, span.to, turn.fade_in / (turn.fade_in + out)));
        }
        if (turn.fade_out && (out < step_margin || easing == Easing::step)) {
            weights.steps.push_back(span.to);
        }
    }
    sort_times(weights.corners);
    sort_times(weights.steps);
    return weights;
}

} // namespace

Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options) {
    const Mixing& blend = options.blend;
    const bool by_phase =
        options.given.blend.sync == Sync::phase && first.duration + second.duration > 0;
    const bool wraps = options.blend_wraps();

    Layers layers{{{first}, {second}}, blend_weights(rig, first, second, options)};
    layers.mask = mask_factors(rig, blend.masks);
    for (Layer& layer : layers.layers) {
        layer.roots = wraps ? options.roots_of(rig, layer.clip) : Roots{};
    }
    double offset = options.given.blend.phase_offset;
    offset -= std::floor(offset);
    if (blend.align != no_node) {
        offset = within("--align", [&] {
            return find_phase_offset(rig, layers.layers[0], layers.layers[1], blend.align);
        });
    }
    layers.duration =
        by_phase ? sync_by_phase(layers, offset, options) : sync_by_time(layers, offset, options);
    if (!(layers.duration <= limits::seconds)) {
        fail("a blend of {:g} s is past the limit of {:g} s. Give a shorter --duration",
             layers.duration, limits::seconds);
    }
    for (Layer& layer : layers.layers) {
        if (wraps) {
            repeat_until(rig, layer, layers.duration);
        }
    }
    return layers;
}

Layers sequence_layers(const Rig& rig, const std::vector<Clip>& clips, const Edits& options) {
    const Mixing& blend = options.blend;
    const std::vector<Turn> turns = take_turns(
        clips, within("--cross-fade", [&] { return fade_lengths(clips, blend.cross_fades); }));
    Layers layers{.weights = turn_weights(turns, options.given.blend.ease.value_or(Easing::linear)),
                  .duration = blend.duration.value_or(turns.back().span.to),
                  .arrives = true};
    if (!(layers.duration <= limits::seconds)) {
        fail("a sequence of {:g} s is past the limit of {:g} s. Give a shorter --duration",
             layers.duration, limits::seconds);
    }
    for (std::size_t index = 0; index < clips.size(); ++index) {
        layers.layers.push_back({clips[index], options.roots_of(rig, clips[index]),
                                 steady_clock(turns[index].span.from)});
    }
    return layers;
}

} // namespace trailbake
