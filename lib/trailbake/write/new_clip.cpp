#include "trailbake/write/new_clip.h"

#include "trailbake/core/files.h"
#include "trailbake/import/gltf/references.h"
#include "trailbake/playback/skinned.h"
#include "trailbake/write/character.h"
#include "trailbake/write/clip_keys.h"
#include "trailbake/write/gltf_animation.h"
#include "trailbake/write/removal.h"

namespace trailbake {
namespace {

constexpr const char* motion_key = "trailbake_motion";

/// The owner of a new clip's keys. No effect can have this name.
std::string new_clip_owner(const Clip& clip) {
    return "clip/" + clip.name;
}

/// The rig's nodes that no effect added.
std::vector<int> character_nodes(const Scene& character) {
    const GltfJson& nodes = gltf_array(source_of(character).json, "nodes");
    std::vector<int> own;
    for (std::size_t index = 0; index < character.rig.nodes.size(); ++index) {
        if (owner_of(nodes[character.rig.nodes[index].number]).empty()) {
            own.push_back(static_cast<int>(index));
        }
    }
    return own;
}

/// Tells one motion from another, whatever tolerance it is keyed at.
std::string motion_hash(const Clip& clip, std::span<const int> nodes) {
    constexpr int steps = 61; // Copies store the hash, so this must not change.
    Floats numbers{narrow(clip.duration)};
    for (const int node : nodes) {
        const std::optional<Track> track = clip.track(node);
        for (int step = 0; track && step <= steps; ++step) {
            append_floats(numbers, to_matrix(track->at(clip.duration * step / steps)).matrix());
        }
    }
    return content_hash(bytes_of(numbers));
}

/// Whether an effect's keys are in the animation. A hidden effect has only one key.
bool plays_effect(const GltfJson& json, const GltfJson& animation, const std::string& own) {
    const GltfJson& samplers = gltf_array(animation, "samplers");
    return std::any_of(samplers.begin(), samplers.end(), [&](const GltfJson& sampler) {
        const GltfJson& times = json.at("accessors").at(gltf_size(sampler, "input"));
        return owner_of(times) != own && gltf_size(times, "count") > 1;
    });
}

/// The animation of the clip's name that an earlier bake wrote, or a new one.
std::size_t animation_for_new_clip(GltfDocument& document, const Clip& clip) {
    const GltfJson& animations = gltf_array(document.json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        if (owner_of(animations[index]) == document.owner) {
            return index;
        }
        if (animations[index].value("name", "") == clip.name) {
            fail("the motion is not one of the character's own clips, so --embed adds it as a new "
                 "one, but the name '{}' is taken. Give another with --clip-name",
                 clip.name);
        }
    }
    return add_object(document, "animations", {{"name", clip.name}});
}

/// Stores the motion's hash in the animation. Throws if another effect plays with a different one.
void claim_motion(const GltfDocument& document, GltfJson& animation, const Clip& clip,
                  std::span<const int> nodes) {
    const std::string hash = motion_hash(clip, nodes);
    if (animation["extras"][motion_key] != hash &&
        plays_effect(document.json, animation, document.owner)) {
        fail("another effect is embedded in the clip '{}', which holds a different motion. Give "
             "this one its own --clip-name, or embed both again into the original character",
             clip.name);
    }
    animation["extras"][motion_key] = hash;
}

/// Copies the extras of the source clips. Where two have the same key, the first wins.
void inherit_extras(GltfJson& animation, const Scene& scene, const ClipOrigin& origin) {
    for (const std::string& name : origin.clips) {
        const auto clip = std::ranges::find(scene.clips, name, &Clip::name);
        if (clip == scene.clips.end() || !clip->animation) {
            continue;
        }
        const GltfJson& source = source_of(scene).json.at("animations").at(*clip->animation);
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
    for (const Event& event : clip.events) {
        Json row{{"name", event.name}, {"time", event.time}};
        if (event.end) {
            row["end"] = *event.end;
        }
        extras["events"].push_back(to_gltf_json(row));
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

void add_bones(GltfDocument& document, GltfJson& animation, const Host& host, const Clip& clip,
               const KeyTiming& timing) {
    const Rig rig = rig_in_copy(host.scene, document.json);
    const std::vector<KeyedParts> animated = animated_parts(document.json);
    Animation keys{.duration = clip.duration};
    std::vector<std::size_t> targets;
    std::vector<KeyedParts> keyed;
    for (const int node : character_nodes(host.scene)) {
        const std::optional<Track> track = clip.track(node);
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

} // namespace

std::string free_clip_name(const GltfFile& character, const Clip& clip) {
    const GltfJson& animations = gltf_array(character.json, "animations");
    const bool taken =
        std::any_of(animations.begin(), animations.end(), [&](const GltfJson& animation) {
            return animation.value("name", "") == clip.name &&
                   owner_of(animation) != new_clip_owner(clip);
        });
    return taken ? clip.name + "_edited" : clip.name;
}

std::size_t add_new_clip(GltfDocument& document, const Host& host, std::size_t which) {
    const Clip& clip = *host.clips[which];
    const ClipOrigin& origin = *host.origins[which];
    document.owner = new_clip_owner(clip);
    remove_owned(document, document.owner);
    const std::size_t index = animation_for_new_clip(document, clip);
    GltfJson& animation = document.json["animations"][index];
    claim_motion(document, animation, clip, character_nodes(host.scene));
    inherit_extras(animation, host.scene, origin);
    write_events(animation["extras"], clip);

    const std::optional<double> rate = host.key_rate.in_clip(clip.frame_rate);
    const KeyTiming timing{clip.duration,
                           rate ? time_grid({0, clip.duration}, *rate) : std::vector<double>()};
    add_bones(document, animation, host, clip, timing);
    const GltfFile& source = source_of(host.scene);
    for (Property& property : edited_properties(host.scene, source, origin)) {
        retarget_channel(property.channel["target"], source.json, document.json);
        add_property_channel(document, animation, property, timing);
    }
    return index;
}

} // namespace trailbake
