#include "trailbake/anim/mixing.h"
#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

namespace trailbake {
namespace {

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
    const std::vector<double>& given = options.blend.clip_speeds;
    if (!given.empty() && given.size() != 2) {
        fail("--clip-speeds: give two speeds, one for each clip, such as 1.4,4");
    }
    const double from =
        given.empty() ? own_speed(rig, first, options.root) : given[0] * options.time_scale;
    const double to =
        given.empty() ? own_speed(rig, second, options.root) : given[1] * options.time_scale;
    if (std::abs(to - from) < least_difference) {
        fail("--speed: '{}' and '{}' both travel at {:.2f} m/s. Give the speeds that they stand "
             "for with --clip-speeds",
             first.name, second.name, from);
    }
    Curve curve = *options.blend.speed;
    const auto asked = std::ranges::minmax(curve.values);
    const double slack = least_difference;
    if (asked.min < std::min(from, to) - slack || asked.max > std::max(from, to) + slack) {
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
    Curve curve = blend.weight ? *blend.weight : weight_from_speed(rig, first, second, options);
    curve.easing = blend.ease.value_or(curve.easing);
    Weights weights = curve_weights(curve);
    if (blend.speed && blend.sync == Sync::phase && first.duration * second.duration > 0) {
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

/// From 0 to 1.
double phase_offset_of(const Rig& rig, const Layer& first, const Layer& second,
                       const Mixing& blend) {
    if (blend.align == no_node) {
        return blend.phase_offset - std::floor(blend.phase_offset);
    }
    return within("--align", [&] {
        return find_phase_offset(rig, in_place(first.clip, first.roots),
                                 in_place(second.clip, second.roots), blend.align);
    });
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
    const double longest = std::max(periods[0], periods[1]);
    std::ranges::replace(periods, 0.0, longest);

    const double settled = std::min(least_length(layers, options), limits::seconds);
    const Clock phase =
        phase_clock(layers.weights, periods, options.blend.duration.value_or(settled));
    layers.layers[0].clock = cycle_clock(phase, 0, periods[0]);
    layers.layers[1].clock = cycle_clock(phase, offset, periods[1]);
    if (options.blend.duration) {
        return *options.blend.duration;
    }
    return phase.output_time(options.cycles ? *options.cycles
                                            : whole_cycles(phase.clip_time(settled)));
}

/// Sets the clocks, and returns the length: by default until both clips and the weight have ended.
double sync_by_time(Layers& layers, double offset, const Edits& options) {
    const double first = layers.layers[0].clip.duration;
    const double second = layers.layers[1].clip.duration;
    layers.layers[0].clock = steady_clock(0);
    layers.layers[1].clock = steady_clock(options.blend.start - offset * second);
    if (options.cycles) {
        return *options.cycles * (first > 0 ? first : second);
    }
    return options.blend.duration.value_or(
        std::max({first, options.blend.start + second, least_length(layers, options)}));
}

} // namespace

bool blend_wraps(const Edits& options) {
    return options.blend.sync == Sync::phase || options.loop || options.cycles;
}

Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options) {
    const Mixing& blend = options.blend;
    const bool by_phase = blend.sync == Sync::phase && first.duration + second.duration > 0;
    const bool wraps = blend_wraps(options);

    Layers layers{{{first}, {second}}, blend_weights(rig, first, second, options)};
    layers.mask = mask_factors(rig, blend.masks);
    for (Layer& layer : layers.layers) {
        layer.roots =
            wraps ? find_roots(rig, layer.clip, options.root, options.root_axes) : Roots{};
    }
    const double offset = phase_offset_of(rig, layers.layers[0], layers.layers[1], blend);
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

} // namespace trailbake
