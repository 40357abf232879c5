// Turns the curves that take.h locates for one model into a Track, or into spans of time.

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

/// `keys` is a running count for the whole track. It bounds the memory of a file whose curve nodes
/// all link to one long curve.
CurveNode read_curve_node(const Document& document, std::size_t object, std::string_view property,
                          const Vec3& fallback, std::size_t& keys) {
    const Properties properties = properties_of(document, object);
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

/// `link` leads from one of the take's curve nodes.
Driver read_driver(const Document& document, const Take& take, const Link& link, Component part,
                   const NodeProperties& rest, std::size_t& keys) {
    const std::size_t place = take.curve_nodes.at(link.source);
    const TakeLayer& layer = take.layers[place];
    Driver driver{place, part, layer.blending,
                  read_curve_node(document, link.source, link.property,
                                  neutral_value(rest, part, layer.blending), keys),
                  CurveNode{Vec3::Constant(layer.weight)}};
    if (layer.weight_node && layer.blending.mode != Blending::Mode::replace) {
        driver.weight =
            read_curve_node(document, *layer.weight_node, "Weight", driver.weight.still, keys);
    }
    return driver;
}

std::vector<Driver> read_drivers(const Document& document, const Take& take, std::size_t model,
                                 const NodeProperties& rest) {
    std::vector<Driver> drivers;
    std::size_t keys = 0;
    for (const Link& link : links_to(document, model, "AnimationCurveNode")) {
        const auto part = static_cast<Component>(std::ranges::find(part_names, link.property) -
                                                 part_names.begin());
        if (take.curve_nodes.contains(link.source) && part != part_count) {
            drivers.push_back(read_driver(document, take, link, part, rest, keys));
        }
    }
    std::ranges::stable_sort(drivers, {},
                             [](const Driver& each) { return std::pair(each.part, each.layer); });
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
        append(breaks.corners, {animated.ticks.from, animated.ticks.to});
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

std::optional<Track> track_of(Animated given) {
    const auto animated = std::make_shared<const Animated>(std::move(given));
    if (animated->drivers.empty()) {
        return std::nullopt;
    }
    Breaks breaks = find_breaks(*animated);
    Track track = still_track(transform_at(*animated, animated->ticks.from));
    track.keys_translation = std::ranges::any_of(animated->drivers, [&](const Driver& driver) {
        return moves_origin(animated->rest, driver.part);
    });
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

/// Plays a property as a translation, since layers combine both alike.
Animated animate_property(const Document& document, const Take& take,
                          const AnimatedProperty& property) {
    Animated animated{read_placement({}), {}, take.ticks, document.ticks_per_second};
    animated.rest.parts[translation] = property.rest;
    std::size_t keys = 0;
    for (const std::size_t node : property.curve_nodes) {
        if (take.curve_nodes.contains(node)) {
            animated.drivers.push_back(read_driver(document, take, {node, 0, property.name},
                                                   translation, animated.rest, keys));
        }
    }
    std::ranges::stable_sort(animated.drivers, {}, &Driver::layer);
    return animated;
}

/// The first whole tick at which `is_on` is as it is at `to`. At `from` it is the opposite.
double switching_tick(const std::function<bool(double)>& is_on, double from, double to) {
    const bool after = is_on(to);
    for (double middle = std::floor((from + to) / 2); from < middle && middle < to;
         middle = std::floor((from + to) / 2)) {
        (is_on(middle) == after ? to : from) = middle;
    }
    return to;
}

} // namespace

std::vector<AnimatedProperty> read_animated_properties(const Document& document) {
    std::map<std::pair<std::size_t, std::string_view>, std::vector<std::size_t>> curve_nodes;
    for (const Link& link : document.links) {
        const Object& source = document.objects[link.source];
        if (source.subtype == "BlendShapeChannel") {
            curve_nodes[{link.source, "DeformPercent"}];
        } else if (source.record.name == "AnimationCurveNode" && !link.property.empty() &&
                   document.objects[link.target].record.name != "AnimationLayer" &&
                   !contains(part_names, link.property) &&
                   !links_to(document, link.source, "AnimationCurve").empty()) {
            curve_nodes[{link.target, link.property}].push_back(link.source);
        }
    }
    std::vector<AnimatedProperty> found;
    for (const auto& entry : curve_nodes) {
        AnimatedProperty& property = found.emplace_back(
            AnimatedProperty{entry.first.first, entry.first.second, Vec3::Zero(), entry.second});
        const Properties properties = properties_of(document, property.object);
        const auto own = properties.own.find(property.name);
        const Values values = own == properties.own.end() ? Values() : values_of(own->second);
        constexpr std::size_t flags_value = 3;
        const std::string_view flags = values.text(flags_value);
        if (values.text(flags_value + 1).empty()) { // An enum has its names after its number.
            property.is_vector = values.items.size() > flags_value + 3;
            property.rest = property.is_vector ? properties.vector(property.name)
                                               : Vec3(properties.real(property.name), 0, 0);
        }
        property.is_vector =
            property.is_vector ||
            (!entry.second.empty() && properties_of(document, entry.second[0]).own.contains("d|Y"));
        property.is_event = document.objects[property.object].record.name == "Model" &&
                            !property.is_vector && flags.find('U') != flags.npos &&
                            flags.find('H') == flags.npos;
    }
    return found;
}

std::vector<Span> spans_switched_on(const Document& document, const Take& take,
                                    const AnimatedProperty& property) {
    const Animated animated = animate_property(document, take, property);
    if (animated.drivers.empty()) {
        return {};
    }
    const auto is_on = [&](double tick) {
        return transform_at(animated, tick).translation.x() > 0.5;
    };
    std::vector<double> corners = find_breaks(animated).corners;
    std::ranges::sort(corners);

    // A cubic can cross a half and come back between two keys.
    constexpr int probes = 4;
    double previous = take.ticks.from;
    std::vector<double> switches(is_on(previous) ? 1 : 0, previous);
    for (std::size_t key = 1; key < corners.size(); ++key) {
        for (int probe = 1; probe <= probes; ++probe) {
            const double tick =
                std::round(mix(corners[key - 1], corners[key], 1.0 * probe / probes));
            if (is_on(tick) != (switches.size() % 2 == 1)) {
                switches.push_back(switching_tick(is_on, previous, tick));
            }
            previous = tick;
        }
    }
    switches.push_back(take.ticks.to);
    const auto seconds = [&](double tick) {
        return (tick - take.ticks.from) / document.ticks_per_second;
    };
    std::vector<Span> spans;
    for (std::size_t on = 0; on + 1 < switches.size(); on += 2) {
        if (switches[on] < switches[on + 1]) {
            spans.push_back({seconds(switches[on]), seconds(switches[on + 1])});
        }
    }
    return spans;
}

std::optional<Track> read_track(const Document& document, const Take& take, std::size_t model) {
    const NodeProperties rest = read_placement(properties_of(document, model));
    return track_of(
        {rest, read_drivers(document, take, model, rest), take.ticks, document.ticks_per_second});
}

std::optional<Track> read_track(const Document& document, const Take& take,
                                const AnimatedProperty& property) {
    return track_of(animate_property(document, take, property));
}

} // namespace trailbake::fbx
