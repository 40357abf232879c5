#include "trailbake/import/gltf/properties.h"
#include "trailbake/import/gltf/references.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/write/character.h"
#include "trailbake/write/clip_keys.h"
#include "trailbake/write/gltf_animation.h"

namespace trailbake {
namespace {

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

/// In place of the source's, whose times no longer hold.
void write_events(GltfJson& extras, const Clip& clip) {
    extras.erase("events");
    if (!clip.events.empty()) {
        extras["events"] = to_gltf_json(events_json(clip));
    }
}

/// For each node of a document, the parts that any animation has a channel for. A new clip must key
/// those too, or it would keep the pose that another clip left.
std::vector<KeyedParts> animated_parts(const GltfJson& json) {
    std::vector<KeyedParts> parts(gltf_array(json, "nodes").size());
    for (const GltfJson& animation : gltf_array(json, "animations")) {
        for (const GltfJson& channel : gltf_array(animation, "channels")) {
            const GltfJson& target = channel.at("target");
            if (const std::size_t node = gltf_size(target, "node", parts.size());
                node < parts.size()) {
                const GltfJson& path = target.at("path");
                parts[node] = {parts[node][0] || path == "translation",
                               parts[node][1] || path == "rotation",
                               parts[node][2] || path == "scale"};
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
        add_property_channel(document, animation, property.channel,
                             property.samplers.empty()
                                 ? GltfJson::object()
                                 : source.at("accessors")
                                       .at(gltf_size(*property.samplers.begin()->second, "output")),
                             lanes, timing);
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
    write_events(animation["extras"], clip);

    const std::optional<double> rate = added.source.key_rate.in_clip(clip.frame_rate);
    const KeyTiming timing{clip.duration,
                           rate ? time_grid({0, clip.duration}, *rate) : std::vector<double>()};
    add_bones(document, animation, rig, added.source, timing);
    add_properties(document, animation, character, clip, timing);
    return index;
}

} // namespace trailbake
