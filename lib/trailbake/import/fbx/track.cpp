// Turns the curves that take.h locates for one model into a Track.

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/import/fbx/curve.h"
#include "trailbake/import/fbx/take.h"

namespace trailbake::fbx {
namespace {

/// A decoded AnimationCurveNode. An axis that does not change has no keys.
struct CurveNode {
    Vec3 still;
    std::array<KeyCurve, 3> curves;
};

/// What one layer does to one part of the model.
struct Driver {
    std::size_t layer = 0;
    Component part = translation;
    Blending blending;
    CurveNode value;
    CurveNode weight;
};

struct Animated {
    NodeProperties rest;
    std::vector<Driver> drivers; ///< In the order that they apply.
    Span ticks;
    double ticks_per_second = 1;
};

/// `keys` counts those of the whole track, so that sharing one long curve cannot multiply memory.
CurveNode read_curve_node(const Document& document, std::size_t object, std::string_view property,
                          const Vec3& fallback, std::size_t& keys) {
    const Properties properties = properties_of(document, document.objects[object].record);
    const double scalar = properties.real(fmt::format("d|{}", property), fallback.x());
    CurveNode node{{properties.real("d|X", scalar), properties.real("d|Y", fallback.y()),
                    properties.real("d|Z", fallback.z())}};
    for (const Link& link : links_to(document, object, "AnimationCurve")) {
        const int axis = link.property == "d|Z" ? 2 : static_cast<int>(link.property == "d|Y");
        KeyCurve curve = read_curve(document, document.objects[link.source].record);
        keys += curve.keys.size();
        if (keys > limits::samples) {
            fail("one node's keys are past the limit of {}. Export a shorter take",
                 limits::samples);
        }
        if (!curve_is_flat(curve)) {
            node.curves[axis] = std::move(curve);
        } else if (!curve.keys.empty()) {
            node.still[axis] = curve.keys.front().value;
        }
    }
    return node;
}

/// The value of an axis that a curve node says nothing about: one that changes nothing.
Vec3 neutral_value(const NodeProperties& rest, Component part, const Blending& blending) {
    if (blending.mode != Blending::Mode::add) {
        return rest.parts[part];
    }
    return Vec3::Constant(part == scaling && !blending.scale_by_channel ? 1 : 0);
}

std::vector<Driver> read_drivers(const Document& document, const Take& take, std::size_t model,
                                 const NodeProperties& rest) {
    std::vector<Driver> drivers;
    std::size_t keys = 0;
    for (const Link& link : links_to(document, model, "AnimationCurveNode")) {
        const auto owner = take.curve_nodes.find(link.source);
        const auto part = static_cast<Component>(
            std::find(part_names.begin(), part_names.end(), link.property) - part_names.begin());
        if (owner == take.curve_nodes.end() || part == part_count) {
            continue;
        }
        const TakeLayer& layer = take.layers[owner->second];
        Driver driver{owner->second, part, layer.blending,
                      read_curve_node(document, link.source, link.property,
                                      neutral_value(rest, part, layer.blending), keys),
                      CurveNode{Vec3::Constant(layer.weight)}};
        if (layer.weight_node && layer.blending.mode != Blending::Mode::replace) {
            driver.weight =
                read_curve_node(document, *layer.weight_node, "Weight", driver.weight.still, keys);
        }
        drivers.push_back(std::move(driver));
    }
    std::stable_sort(drivers.begin(), drivers.end(), [](const Driver& left, const Driver& right) {
        return std::pair(left.part, left.layer) < std::pair(right.part, right.layer);
    });
    return drivers;
}

Vec3 node_value(const CurveNode& node, double tick) {
    Vec3 value = node.still;
    for (int axis = 0; axis < 3; ++axis) {
        if (!node.curves[axis].keys.empty()) {
            value[axis] = curve_value(node.curves[axis], tick);
        }
    }
    return value;
}

Transform transform_at(const Animated& animated, double tick) {
    tick = std::clamp(tick, animated.ticks.from, animated.ticks.to);
    NodeProperties placement = animated.rest;
    for (const Driver& driver : animated.drivers) {
        apply_layer(placement, driver.part, node_value(driver.value, tick), driver.blending,
                    saturate(node_value(driver.weight, tick).x() / 100));
    }
    return local_transform(placement);
}

/// A jump in a curve need not be one in the pose: a layer may hide it, or it may be a whole turn.
bool pose_jumps(const Animated& animated, double tick) {
    return !same_pose(transform_at(animated, tick - 1), transform_at(animated, tick + 1));
}

Breaks find_breaks(const Animated& animated) {
    Breaks breaks;
    bool moves = false;
    for (const Driver& driver : animated.drivers) {
        for (const CurveNode* node : {&driver.value, &driver.weight}) {
            for (const KeyCurve& curve : node->curves) {
                if (!curve.keys.empty()) {
                    moves = true;
                    add_breaks(breaks, curve, animated.ticks,
                               step_margin * animated.ticks_per_second);
                }
            }
        }
    }
    if (moves) {
        breaks.corners.insert(breaks.corners.end(), {animated.ticks.from, animated.ticks.to});
    }
    std::erase_if(breaks.jumps, [&](double tick) { return !pose_jumps(animated, tick); });
    return breaks;
}

std::vector<double> to_clip_times(std::vector<double> ticks, const Animated& animated) {
    for (double& tick : ticks) {
        tick = (tick - animated.ticks.from) / animated.ticks_per_second;
    }
    sort_times(ticks);
    return ticks;
}

} // namespace

std::optional<Track> read_track(const Document& document, const Take& take, std::size_t model) {
    const NodeProperties rest =
        read_placement(properties_of(document, document.objects[model].record));
    const auto animated = std::make_shared<const Animated>(Animated{
        rest, read_drivers(document, take, model, rest), take.ticks, document.ticks_per_second});
    if (animated->drivers.empty()) {
        return std::nullopt;
    }
    Breaks breaks = find_breaks(*animated);
    Track track = still_track(transform_at(*animated, take.ticks.from));
    track.keys_translation =
        std::any_of(animated->drivers.begin(), animated->drivers.end(),
                    [&](const Driver& driver) { return moves_origin(rest, driver.part); });
    if (!breaks.corners.empty()) {
        // Whole ticks, so that a time typed as 0.1 falls exactly on its key.
        track.at = [animated](double time) {
            return transform_at(*animated, animated->ticks.from +
                                               std::round(time * animated->ticks_per_second));
        };
        track.corners = to_clip_times(std::move(breaks.corners), *animated);
        track.steps = to_clip_times(std::move(breaks.jumps), *animated);
    }
    return track;
}

} // namespace trailbake::fbx
