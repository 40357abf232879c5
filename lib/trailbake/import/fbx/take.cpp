#include "trailbake/import/fbx/take.h"

#include "trailbake/import/fbx/curve.h"

namespace trailbake::fbx {
namespace {

Span tick_span(std::int64_t from, std::int64_t to) {
    return {static_cast<double>(from), static_cast<double>(to)};
}

/// The LocalTime of each entry in the Takes section, by name.
std::map<std::string_view, Span> listed_ranges(const Document& document) {
    std::map<std::string_view, Span> ranges;
    for_each_child(section_of(document, "Takes"), [&](const Record& entry) {
        const Values range = values_of(child_of(entry, "LocalTime"));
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

struct KeyedRange {
    Span ticks;
    bool moves = false;
};

KeyedRange keyed_range(const Document& document, const Take& take) {
    Span range{HUGE_VAL, -HUGE_VAL};
    bool moves = false;
    for (const auto& node : take.curve_nodes) {
        for (const Link& link : links_to(document, node.first, "AnimationCurve")) {
            const KeyCurve curve = read_curve(document, document.objects[link.source].record);
            moves = moves || !curve_is_flat(curve);
            for (const Key& key : curve.keys) {
                range = {std::min(range.from, key.tick), std::max(range.to, key.tick)};
            }
        }
    }
    return {range.length() >= 0 ? range : Span(), moves};
}

/// A stated range of no length is a pose only if the keys agree: some exporters never fill it in.
Span take_range(const Document& document, const Take& take, const std::optional<Span>& stated,
                const Span& listed) {
    if (stated && stated->length() > 0) {
        return *stated;
    }
    if (!stated && listed.length() > 0) {
        return listed;
    }
    const KeyedRange keyed = keyed_range(document, take);
    if (stated && !keyed.moves) {
        return *stated;
    }
    return listed.length() > 0 ? listed : keyed.ticks;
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
        for (const Link& node : links_to(document, link.source, "AnimationCurveNode")) {
            if (node.property == "Weight") {
                layer.weight_node = node.source;
            }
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

} // namespace

std::vector<Take> read_takes(const Document& document) {
    const std::map<std::string_view, Span> listed = listed_ranges(document);
    std::vector<Take> takes;
    std::size_t members = 0; // Over all takes, since a layer that they share is stored in each.
    for (const std::size_t stack : objects_of(document, "AnimationStack")) {
        const Object& object = document.objects[stack];
        Take& take = takes.emplace_back(Take{name_of(object), {}, playing_layers(document, stack)});
        take.number = static_cast<int>(takes.size()) - 1;
        for (std::size_t layer = 0; layer < take.layers.size(); ++layer) {
            for (const Link& link :
                 links_to(document, take.layers[layer].object, "AnimationCurveNode")) {
                check_record_count(members++, "curve nodes");
                take.curve_nodes.emplace(link.source, layer);
            }
        }
        const auto entry = listed.find(take.name);
        take.ticks =
            take_range(document, take, stated_range(properties_of(document, object.record)),
                       entry != listed.end() ? entry->second : Span());
    }
    return takes;
}

bool has_curves(const Document& document, const Take& take, std::size_t model, Component part) {
    return std::ranges::any_of(
        links_to(document, model, "AnimationCurveNode"), [&](const Link& link) {
            return link.property == part_names[part] && take.curve_nodes.contains(link.source) &&
                   !links_to(document, link.source, "AnimationCurve").empty();
        });
}

Blending read_blending(const Properties& layer) {
    constexpr std::array modes{Blending::Mode::add, Blending::Mode::replace, Blending::Mode::mix};
    const auto mode = static_cast<std::uint64_t>(layer.integer("BlendMode"));
    return {mode < modes.size() ? modes[mode] : Blending::Mode::replace,
            layer.integer("RotationAccumulationMode") != 0,
            layer.integer("ScaleAccumulationMode") != 0};
}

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

} // namespace trailbake::fbx
