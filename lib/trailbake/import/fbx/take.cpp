#include "trailbake/import/fbx/take.h"

namespace trailbake::fbx {
namespace {

/// For any layer but a stack's first, which always replaces.
Blending read_blending(const Properties& layer) {
    constexpr std::array modes{Blending::Mode::add, Blending::Mode::replace, Blending::Mode::mix};
    const auto mode = static_cast<std::uint64_t>(layer.integer("BlendMode"));
    return {mode < modes.size() ? modes[mode] : Blending::Mode::replace,
            layer.integer("RotationAccumulationMode") != 0,
            layer.integer("ScaleAccumulationMode") != 0};
}

Span tick_span(std::int64_t from, std::int64_t to) {
    return {static_cast<double>(from), static_cast<double>(to)};
}

/// The LocalTime of each entry in the Takes section, by name.
std::map<std::string_view, Span> listed_ranges(const Document& document) {
    std::map<std::string_view, Span> ranges;
    for_each_child(section_of(document, "Takes"), [&](const Record& entry) {
        const Values range = child_values(entry, "LocalTime");
        if (range.items.size() == 2) {
            ranges[values_of(entry).text(0)] = tick_span(range.integer(0), range.integer(1));
        }
    });
    return ranges;
}

std::optional<Span> stated_range(const Properties& stack) {
    for (const std::string kind : {"Local", "Reference"}) {
        const Span range = tick_span(stack.integer(kind + "Start"), stack.integer(kind + "Stop"));
        if (range.length() > 0 || (range.length() == 0 && stack.own.contains(kind + "Stop"))) {
            return range;
        }
    }
    return std::nullopt;
}

/// A stated range of no length is a pose only if the keys agree: some exporters never fill it in.
Span take_range(const Document& document, const Take& take, const Span& listed) {
    const std::optional<Span> stated = stated_range(properties_of(document, take.object));
    if (stated && stated->length() > 0) {
        return *stated;
    }
    if (!stated && listed.length() > 0) {
        return listed;
    }
    Span keyed{HUGE_VAL, -HUGE_VAL};
    bool moves = false;
    for (const auto& node : take.curve_nodes) {
        for (const Link& link : links_to(document, node.first, "AnimationCurve")) {
            const KeyCurve curve = read_curve(document, document.objects[link.source].record);
            moves = moves || !curve_is_flat(curve);
            for (const Key& key : curve.keys) {
                keyed = {std::min(keyed.from, key.tick), std::max(keyed.to, key.tick)};
            }
        }
    }
    if (stated && !moves) {
        return *stated;
    }
    if (listed.length() > 0) {
        return listed;
    }
    return keyed.length() >= 0 ? keyed : Span();
}

/// As in the authoring tools, a muted layer is silent, and a solo one silences all but the base.
std::vector<TakeLayer> playing_layers(const Document& document, std::size_t stack) {
    std::vector<TakeLayer> playing;
    std::vector<TakeLayer> solo;
    bool any_solo = false;
    bool base = true;
    for (const Link& link : links_to(document, stack, "AnimationLayer")) {
        const Properties properties = properties_of(document, link.source);
        TakeLayer layer{link.source, base ? Blending() : read_blending(properties),
                        properties.real("Weight", 100)};
        for (const Link& node : links_to(document, link.source, "AnimationCurveNode", "Weight")) {
            layer.weight_node = node.source;
        }
        if (properties.integer("Mute") == 0) {
            const bool is_solo = properties.integer("Solo") != 0;
            any_solo = any_solo || is_solo;
            playing.push_back(layer);
            if (base || is_solo) {
                solo.push_back(layer);
            }
        }
        base = false;
    }
    return any_solo ? solo : playing;
}

/// Each factor's share of its effect. A mirror stays a mirror.
Vec3 weighted_scale(const Vec3& scale, double weight) {
    return scale.unaryExpr([&](double factor) {
        return weight > 0 ? std::copysign(std::pow(std::abs(factor), weight), factor) : 1;
    });
}

/// Applies a layer's `value` for one part, at a `weight` from 0 to 1.
void apply_layer(NodeProperties& placement, Component part, const Vec3& value,
                 const Blending& blending, double weight) {
    Vec3& below = placement.parts[part];
    const bool adds = blending.mode == Blending::Mode::add;
    if (blending.mode == Blending::Mode::replace) {
        below = value;
    } else if (part == rotation && !blending.rotation_by_channel) {
        const AxisOrder order = axis_order(placement);
        const Quat from = from_euler(below, order);
        const Quat to = from_euler(value, order);
        below = to_euler(
            adds ? from * slerp(Quat::Identity(), to, weight) : slerp(from, to, weight), order);
    } else if (part == scaling && !blending.scale_by_channel) {
        below = weighted_scale(below, adds ? 1 : 1 - weight)
                    .cwiseProduct(weighted_scale(value, weight));
    } else {
        below = adds ? Vec3(below + value * weight) : mix(below, value, weight);
    }
}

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

    /// From the take's start.
    double seconds_at(double tick) const { return (tick - ticks.from) / ticks_per_second; }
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
        const bool is_y_or_z = link.property == "d|Y" || link.property == "d|Z";
        const int axis = is_y_or_z ? link.property.back() - 'X' : 0;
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

/// Decodes those of the linked curve nodes that are the take's. A property that is no Component
/// plays as a translation, since layers combine both alike.
Animated animate(const Document& document, const Take& take, const NodeProperties& rest,
                 const std::vector<Link>& links) {
    Animated animated{rest, {}, take.ticks, document.ticks_per_second};
    std::size_t keys = 0;
    for (const Link& link : links) {
        if (!take.curve_nodes.contains(link.source)) {
            continue;
        }
        const auto named = static_cast<Component>(std::ranges::find(part_names, link.property) -
                                                  part_names.begin());
        const Component part = named == part_count ? translation : named;
        const std::size_t place = take.curve_nodes.at(link.source);
        const TakeLayer& layer = take.layers[place];
        const Vec3 neutral = neutral_value(rest, part, layer.blending);
        Driver driver{place, part, layer.blending,
                      read_curve_node(document, link.source, link.property, neutral, keys),
                      CurveNode{Vec3::Constant(layer.weight)}};
        if (layer.weight_node && layer.blending.mode != Blending::Mode::replace) {
            driver.weight =
                read_curve_node(document, *layer.weight_node, "Weight", driver.weight.still, keys);
        }
        animated.drivers.push_back(std::move(driver));
    }
    std::ranges::stable_sort(animated.drivers, {},
                             [](const Driver& each) { return std::pair(each.part, each.layer); });
    return animated;
}

Animated animate(const Document& document, const Take& take, const AnimatedProperty& property) {
    NodeProperties rest = read_placement();
    rest.parts[translation] = property.rest;
    return animate(document, take, rest, property.links);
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
    // A jump in a curve need not be one in the pose: a layer may hide it, or it may be a whole
    // turn.
    std::erase_if(breaks.jumps, [&](double tick) {
        return same_pose(transform_at(animated, tick - 1), transform_at(animated, tick + 1));
    });
    return breaks;
}

std::optional<Track> track_of(Animated given) {
    const auto animated = std::make_shared<const Animated>(std::move(given));
    if (animated->drivers.empty()) {
        return std::nullopt;
    }
    const Breaks breaks = find_breaks(*animated);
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
        const auto seconds = [&](double tick) { return animated->seconds_at(tick); };
        track.corners = mapped(breaks.corners, seconds);
        track.steps = mapped(breaks.jumps, seconds);
        sort_times(track.corners);
        sort_times(track.steps);
    }
    return track;
}

/// The first whole tick at which `is_on` is as it is at `to`. At `from` it is the opposite.
double switching_tick(const std::function<bool(double)>& is_on, double from, double to) {
    const bool after = is_on(to);
    for (double middle = std::floor((from + to) / 2); from < middle && middle < to;
         middle = std::floor((from + to) / 2)) {
        if (is_on(middle) == after) {
            to = middle;
        } else {
            from = middle;
        }
    }
    return to;
}

} // namespace

std::vector<Take> read_takes(const Document& document) {
    const std::map<std::string_view, Span> listed = listed_ranges(document);
    std::vector<Take> takes;
    std::size_t members = 0; // Over all takes, since a layer that they share is stored in each.
    for (const std::size_t stack : objects_of(document, "AnimationStack")) {
        Take& take = takes.emplace_back(Take{.name = name_of(document.objects[stack]),
                                             .layers = playing_layers(document, stack),
                                             .object = stack});
        for (std::size_t layer = 0; layer < take.layers.size(); ++layer) {
            for (const Link& link :
                 links_to(document, take.layers[layer].object, "AnimationCurveNode")) {
                check_record_count(members++, "curve nodes");
                take.curve_nodes.emplace(link.source, layer);
            }
        }
        take.ticks =
            take_range(document, take, listed.contains(take.name) ? listed.at(take.name) : Span());
    }
    return takes;
}

std::vector<AnimatedProperty> read_animated_properties(const Document& document) {
    std::map<std::pair<std::size_t, std::string_view>, std::vector<Link>> curve_nodes;
    for (const Link& link : document.links) {
        const Object& source = document.objects[link.source];
        if (source.subtype == "BlendShapeChannel") {
            curve_nodes[{link.source, "DeformPercent"}];
        } else if (source.record.name == "AnimationCurveNode" && !link.property.empty() &&
                   document.objects[link.target].record.name != "AnimationLayer" &&
                   !contains(part_names, link.property) &&
                   !links_to(document, link.source, "AnimationCurve").empty()) {
            curve_nodes[{link.target, link.property}].push_back(link);
        }
    }
    std::vector<AnimatedProperty> found;
    for (const auto& [key, links] : curve_nodes) {
        AnimatedProperty& property =
            found.emplace_back(AnimatedProperty{key.first, key.second, Vec3::Zero(), links});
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
        if (!property.is_vector && !links.empty()) {
            property.is_vector = properties_of(document, links[0].source).own.contains("d|Y");
        }
        property.is_event = document.objects[property.object].record.name == "Model" &&
                            !property.is_vector && contains(flags, 'U') && !contains(flags, 'H');
    }
    return found;
}

std::vector<Span> spans_switched_on(const Document& document, const Take& take,
                                    const AnimatedProperty& property) {
    const Animated animated = animate(document, take, property);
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
    std::vector<Span> spans;
    for (std::size_t on = 0; on + 1 < switches.size(); on += 2) {
        if (switches[on] < switches[on + 1]) {
            spans.push_back(
                {animated.seconds_at(switches[on]), animated.seconds_at(switches[on + 1])});
        }
    }
    return spans;
}

std::optional<Track> read_track(const Document& document, const Take& take, std::size_t model) {
    const auto links =
        filtered(links_to(document, model, "AnimationCurveNode"),
                 [](const Link& link) { return contains(part_names, link.property); });
    return track_of(animate(document, take, read_placement(properties_of(document, model)), links));
}

std::optional<Track> read_track(const Document& document, const Take& take,
                                const AnimatedProperty& property) {
    return track_of(animate(document, take, property));
}

} // namespace trailbake::fbx
