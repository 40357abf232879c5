#include "trailbake/playback/keys.h"
#include "trailbake/write/gltf/effect.h"

namespace trailbake {
namespace {

// The keys of a character's new clip. They lie on frames, which engines keep, and between two
// frames only where those two do not hold the tolerance.

struct KeyTiming {
    double duration = 0;
    std::vector<double> frames; ///< Empty lets keys lie anywhere.
};

/// Metres from a joint to the farthest thing that it moves, such as the tip of a sword.
constexpr double limb_reach = 2;

/// Errors add up along a limb, though seldom all in one direction.
constexpr double share_of_tolerance = 0.25;

/// Weights and colours run from 0 to 1, and this is well under one step of 8 bits.
constexpr double property_tolerance = 5e-4;

bool is_on_frame(const KeyTiming& timing, double time) {
    constexpr double float_rounding = 2e-6;
    const double near = float_rounding * std::max(time, 1.0);
    return !times_within(timing.frames, {time - near, time + near}).empty();
}

template <class At, class ErrorOf>
auto fit_tracks(std::span<const Track> tracks, const KeyTiming& timing, const At& at,
                double tolerance, const ErrorOf& error) {
    std::vector<double> corners;
    std::vector<double> around_steps;
    for (const Track& track : tracks) {
        append(corners, track.corners);
        for (const double step : track.steps) {
            append(around_steps, {step - step_margin, step, step + step_margin});
        }
    }
    if (!corners.empty()) {
        std::erase_if(corners, [&](double time) { return is_on_frame(timing, time); });
        append(corners, timing.frames);
    }
    auto probes =
        probe(make_breaks({0, timing.duration}, corners, around_steps), at, tolerance, error);

    // Keys are chosen twice. The first choice prefers only corners on frames. The second must keep
    // those that it chose, and adds the source's corners between frames where they are needed.
    auto only_frames = probes;
    for (auto& each : only_frames) {
        if (each.mark == Mark::corner && !is_on_frame(timing, each.time)) {
            each.mark = Mark::smooth;
        }
    }
    for (const auto& key : choose_keys(only_frames, tolerance, error)) {
        if (key.mark == Mark::corner) {
            probes[probe_before(probes, key.time)].mark = Mark::required;
        }
    }
    return choose_keys(probes, tolerance, error);
}

using Numbers = Eigen::VectorXd;

std::vector<Probe<Numbers>> fit_property(std::span<const Track> lanes, bool is_switch,
                                         const KeyTiming& timing) {
    const auto at = [&](double time) {
        Numbers numbers(lanes.size());
        std::ranges::transform(lanes, numbers.begin(), [&](const Track& lane) {
            const double number = lane.at(time).translation.x();
            return is_switch ? std::round(number) : number;
        });
        return numbers;
    };
    const auto error = [](const Numbers& from, const Numbers& to, double fraction,
                          const Numbers& actual) {
        const double size = std::max(actual.cwiseAbs().maxCoeff(), 1.0);
        return (from + (to - from) * fraction - actual).cwiseAbs().maxCoeff() / size;
    };
    return fit_tracks(lanes, timing, at, property_tolerance, error);
}

/// With all nodes keyed so, the whole skeleton stays within about `tolerance` metres.
std::vector<Probe<Transform>> fit_bone(const Rig& rig, int node, const Track& track,
                                       const KeyTiming& timing, double tolerance) {
    const Vec3 reach = Vec3::Constant(limb_reach).cwiseQuotient(rest_scale(rig, node));
    const auto error = [&](const Transform& from, const Transform& to, double fraction,
                           const Transform& actual) {
        const Affine shown = to_matrix(mix(from, to, fraction));
        const Affine wanted = to_matrix(actual);
        const Mat3 misses = ((shown.linear() - wanted.linear()) * reach.asDiagonal()).colwise() +
                            Vec3(shown.translation() - wanted.translation());
        return misses.colwise().norm().maxCoeff();
    };
    const int parent = rig.nodes[node].parent;
    const double unit = parent == no_node ? 1 : rest_scale(rig, parent).maxCoeff();
    auto keys =
        fit_tracks({&track, 1}, timing, track.at, tolerance * share_of_tolerance / unit, error);
    // Not every engine takes the shorter way between two keys by itself.
    for (std::size_t index = 1; index < keys.size(); ++index) {
        Quat& rotation = keys[index].value.rotation;
        rotation = on_side_of(keys[index - 1].value.rotation, rotation);
    }
    return keys;
}

/// Adds `channel`, for morph weights or a pointer, with a track for each of its numbers. `like` is
/// an accessor of the source that holds such values.
void add_property_channel(GltfDocument& document, GltfJson& animation, const GltfJson& channel,
                          const GltfJson& like, std::span<const Track> lanes,
                          const KeyTiming& timing) {
    // glTF keys true and false as bytes that step.
    constexpr int unsigned_byte = 5121;
    const bool is_switch =
        like.value("componentType", 0) == unsigned_byte && !like.value("normalized", false);
    Floats times;
    Floats values;
    for (const Probe<Numbers>& key : fit_property(lanes, is_switch, timing)) {
        times.push_back(narrow(key.time));
        append_floats(values, key.value);
    }
    GltfJson sampler{{"input", add_floats(document, times, 1)}};
    const std::vector<std::uint8_t> switches(values.begin(),
                                             is_switch ? values.end() : values.begin());
    const std::size_t view = add_view(document, is_switch ? bytes_of(switches) : bytes_of(values));
    // Morph weights are scalars, however many a key has.
    const std::size_t width = like.value("type", "SCALAR") == "SCALAR" ? 1 : lanes.size();
    GltfJson accessor = float_accessor(view, 0, values.size() / width, width);
    if (is_switch) {
        accessor["componentType"] = unsigned_byte;
        sampler["interpolation"] = "STEP";
    }
    sampler["output"] = add_object(document, "accessors", std::move(accessor));
    animation["channels"].push_back(channel);
    animation["channels"].back()["sampler"] = animation["samplers"].size();
    animation["samplers"].push_back(std::move(sampler));
}

/// Copies the extras of the source clips. Where two have the same key, the first wins.
void inherit_extras(GltfJson& animation, const Scene& scene,
                    const std::vector<std::string>& sources) {
    for (const std::string& name : sources) {
        const auto clip = std::ranges::find(scene.clips, name, &Clip::name);
        if (clip == scene.clips.end() || !clip->animation) {
            continue;
        }
        const GltfJson& source = scene.gltf->json.at("animations").at(*clip->animation);
        const GltfJson given = source.value("extras", GltfJson::object());
        const GltfJson extras = given.is_object() ? given : GltfJson{{"original", given}};
        for (const auto& member : extras.items()) {
            animation["extras"].emplace(member.key(), member.value());
        }
    }
}

/// For each node of a document, the parts that any animation has a channel for. A new clip must key
/// those too, or it would keep the pose that another clip left.
std::vector<KeyedParts> animated_parts(const GltfJson& json) {
    std::vector<KeyedParts> parts(gltf_array(json, "nodes").size());
    for (const GltfJson& animation : gltf_array(json, "animations")) {
        for (const GltfJson& channel : gltf_array(animation, "channels")) {
            const GltfJson& target = channel.at("target");
            const std::size_t node = gltf_size(target, "node", parts.size());
            for (std::size_t part = 0; node < parts.size() && part < channel_paths.size(); ++part) {
                parts[node][part] = parts[node][part] || target.at("path") == channel_paths[part];
            }
        }
    }
    return parts;
}

void add_bones(GltfDocument& document, GltfJson& animation, const Rig& rig, const HostClip& host,
               const KeyTiming& timing) {
    const Clip& clip = host.clip;
    const std::vector<KeyedParts> animated = animated_parts(document.json);
    Animation keys{.duration = clip.duration};
    std::vector<std::size_t> targets;
    std::vector<KeyedParts> keyed;
    for (int node = 0; node < std::ssize(rig.nodes); ++node) {
        const std::optional<Track> track =
            rig.nodes[node].of_effect ? std::nullopt : clip.track(node);
        if (!track) {
            continue;
        }
        const Transform& rest = rig.nodes[node].rest;
        const JointKeys fitted = fit_bone(rig, node, *track, timing, host.tolerance);
        add_track(keys, fitted);
        targets.push_back(rig.nodes[node].number);
        KeyedParts& parts = keyed.emplace_back(animated[targets.back()]);
        for (const Probe<Transform>& key : fitted) {
            parts = {parts[0] || !same_pose({key.value.translation}, {rest.translation}),
                     parts[1] ||
                         !same_pose({.rotation = key.value.rotation}, {.rotation = rest.rotation}),
                     parts[2] || !same_pose({.scale = key.value.scale}, {.scale = rest.scale})};
        }
        // glTF cannot animate a node that is given by a matrix.
        if (GltfJson& json = document.json["nodes"][targets.back()]; json.contains("matrix")) {
            set_transform(json, rest);
        }
    }
    add_joint_channels(document, animation, keys, targets, keyed);
}

/// Points a channel of the source at the same object in the copy.
void retarget_channel(GltfJson& target, const GltfJson& source, const GltfJson& copy) {
    const std::optional<GltfReference> object =
        target.contains("node")
            ? GltfReference{"nodes", gltf_size(target, "node"), &target["node"]}
            : pointer_reference(target["extensions"]["KHR_animation_pointer"]["pointer"]);
    if (object) {
        set_index(*object,
                  numbers_in_copy(source, copy, object->table).at(object->index).value_or(0));
    }
}

void add_properties(GltfDocument& document, GltfJson& animation, const Scene& character,
                    const Clip& clip, const KeyTiming& timing) {
    const Rig& rig = character.rig;
    const GltfJson& source = character.gltf->json;
    for (GltfProperty& property : find_gltf_properties(source)) {
        const int node = property.count > 0 ? rig.properties[property.first].node : no_node;
        const int first = static_cast<int>(rig.nodes.size()) + property.first;
        if (property.count == 0 || (node != no_node && rig.nodes[node].of_effect) ||
            !clip.track(first)) {
            continue;
        }
        const auto lanes = tabulate(
            property.count, [&](int lane) { return track_or_rest(rig, clip, first + lane); });
        retarget_channel(property.channel["target"], source, document.json);
        const GltfJson like =
            property.samplers.empty()
                ? GltfJson::object()
                : sampler_accessor(source, *property.samplers.begin()->second, "output");
        add_property_channel(document, animation, property.channel, like, lanes, timing);
    }
}

} // namespace

std::size_t add_new_clip(GltfDocument& document, const Scene& character, const Rig& rig,
                         const AddedClip& added) {
    const Clip& clip = added.source.clip;
    document.owner = "clip/" + clip.name; // No effect can have this name.
    remove_owned(document, document.owner);
    const std::size_t index = added.replaces
                                  ? *added.replaces
                                  : add_object(document, "animations", {{"name", clip.name}});
    GltfJson& animation = document.json["animations"][index];
    inherit_extras(animation, character, added.source.sources);
    animation["extras"].erase("events"); // The source's times no longer hold.
    if (!clip.events.empty()) {
        animation["extras"]["events"] = to_gltf_json(events_json(clip));
    }

    const std::optional<double> rate = added.source.key_rate.in_clip(clip.frame_rate);
    const KeyTiming timing{clip.duration,
                           rate ? time_grid({0, clip.duration}, *rate) : std::vector<double>()};
    add_bones(document, animation, rig, added.source, timing);
    add_properties(document, animation, character, clip, timing);
    return index;
}

} // namespace trailbake
