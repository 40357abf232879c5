#include "trailbake/write/gltf/effect.h"

namespace trailbake {
namespace {

Placement place_effect(const GltfJson& json, const Rig& rig, int parent) {
    Placement placement{{gltf_size(json, "scene", 0)}};
    if (parent == no_node) {
        return placement;
    }
    if (rig.nodes[parent].number == no_node) {
        fail("the bone belongs to the effect that is being replaced. Give another --name");
    }
    const int top = make_skeleton(rig, {parent}).nodes.front();
    placement = {
        {}, rig.nodes[parent].number, rest_matrix(rig, parent), rest_scale(rig, parent).maxCoeff()};
    const GltfJson& scenes = gltf_array(json, "scenes");
    for (std::size_t scene = 0; scene < scenes.size(); ++scene) {
        if (contains(gltf_array(scenes[scene], "nodes"), GltfJson(rig.nodes[top].number))) {
            placement.scenes.push_back(scene);
        }
    }
    return placement;
}

/// For each path of a channel, the accessors of its times and its values.
using HidingKey = std::map<std::string, std::array<std::size_t, 2>>;

/// One key that shrinks all of an effect's nodes to the same point.
HidingKey add_hiding_key(GltfDocument& document, const GltfJson& node) {
    HidingKey key{{"scale", add_scale_key(document, node.at("extras").at(hidden_key))}};
    // For sibling joints, scale alone would leave a line between them, which lights stray pixels.
    if (!node.contains("mesh") && !node.contains("children")) {
        const Floats place = node.value("translation", Floats(3));
        if (place.size() != 3) {
            fail("an embedded joint's translation has {} numbers, and needs 3", place.size());
        }
        key["translation"] = {key["scale"][0], add_floats(document, place, 3)};
    }
    return key;
}

/// Gives every clip channels that hide each effect which it does not play. Without them an effect
/// freezes in the air when clips switch.
void hide_effects(GltfDocument& document) {
    std::map<std::string, std::vector<std::size_t>> hidden;
    const GltfJson& nodes = document.json["nodes"];
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        if (!owner_of(nodes[index]).empty() && nodes[index]["extras"].contains(hidden_key)) {
            hidden[owner_of(nodes[index])].push_back(index);
        }
    }
    for (const auto& effect : hidden) {
        const std::size_t first = effect.second.front();
        const auto plays = [&](const GltfJson& channel) {
            return gltf_size(channel.at("target"), "node", nodes.size()) == first;
        };
        document.owner = effect.first;
        HidingKey key;
        for (GltfJson& animation : gltf_items(document.json, "animations")) {
            if (std::ranges::any_of(gltf_array(animation, "channels"), plays)) {
                continue;
            }
            if (key.empty()) {
                key = add_hiding_key(document, nodes[first]);
            }
            for (const auto& [path, accessors] : key) {
                add_channels(animation, accessors[0], accessors[1], effect.second, path.c_str());
            }
        }
    }
}

void add_metadata(GltfJson& asset, const std::string& name, const Json& metadata) {
    GltfJson& extras = asset["extras"];
    if (!extras.is_null() && !extras.is_object()) {
        extras = {{"original", extras}}; // glTF allows any value here, and ours needs a key.
    }
    extras[extras_key]["version"] = format_version;
    extras[extras_key]["effects"][name] = to_gltf_json(metadata);
}

/// The nearest of `node` and its ancestors that KHR_node_visibility can hide.
std::optional<std::size_t> visibility_switch(const GltfJson& nodes, const Rig& rig, int node) {
    const GltfJson::json_pointer visibility("/extensions/KHR_node_visibility");
    for (; node != no_node && rig.nodes[node].number != no_node; node = rig.nodes[node].parent) {
        if (nodes[rig.nodes[node].number].contains(visibility)) {
            return rig.nodes[node].number;
        }
    }
    return std::nullopt;
}

/// Moves the owner's nodes from the top of their scenes to below `parent`.
void hang_top_nodes(GltfDocument& document, std::size_t parent) {
    GltfJson& nodes = document.json["nodes"];
    std::set<std::size_t> moved;
    for (GltfJson& scene : document.json["scenes"]) {
        GltfJson kept = GltfJson::array();
        for (const GltfJson& root : gltf_array(scene, "nodes")) {
            if (owner_of(nodes.at(root.get<std::size_t>())) == document.owner) {
                moved.insert(root.get<std::size_t>());
            } else {
                kept.push_back(root);
            }
        }
        if (!kept.empty()) {
            scene["nodes"] = std::move(kept);
        }
    }
    for (const std::size_t node : moved) {
        nodes[parent]["children"].push_back(node);
    }
}

void list_vrm_materials(GltfJson& json) {
    const GltfJson::json_pointer list(vrm_material_list);
    if (!json.contains(list)) {
        return;
    }
    const GltfJson& materials = gltf_array(json, "materials");
    const std::size_t listed = gltf_array(json["extensions"]["VRM"], "materialProperties").size();
    for (std::size_t index = listed; index < materials.size(); ++index) {
        GltfJson entry{{"name", materials[index].value("name", "")},
                       {"shader", "VRM_USE_GLTFSHADER"},
                       {"renderQueue", -1}};
        for (const char* key :
             {"floatProperties", "vectorProperties", "textureProperties", "keywordMap", "tagMap"}) {
            entry[key] = GltfJson::object();
        }
        json[list].push_back(std::move(entry));
    }
}

/// Makes the effect that was just added, which hangs from `bone`, keep the rules of the character's
/// extensions.
void obey_extensions(GltfDocument& document, const Rig& rig, int bone) {
    GltfJson& json = document.json;
    list_vrm_materials(json);
    // Beside a bone, only a skinned mesh is at the top. It takes no motion from a parent, but it is
    // hidden with it.
    std::optional<std::size_t> parent = visibility_switch(json.at("nodes"), rig, bone);
    if (!parent && contains(gltf_array(json, "extensionsUsed"), GltfJson("GODOT_single_root"))) {
        parent = 0; // The one root, which by that extension has no transform.
    }
    if (parent && json.contains("scenes")) {
        hang_top_nodes(document, *parent);
    }
}

GltfDocument copy_with_effects(Embedding& embedding) {
    GltfDocument document = copy_character(*embedding.scene.gltf);
    for (const EffectFile& effect : embedding.effects) {
        remove_owned(document, effect.name);
    }
    // The rig, numbered as in the copy. A node that is gone has no_node.
    Rig rig = embedding.scene.rig;
    const Renumbering numbers = numbers_in_copy(embedding.scene.gltf->json, document.json, "nodes");
    for (Node& node : rig.nodes) {
        node.number = numbers[node.number] ? static_cast<int>(*numbers[node.number]) : no_node;
    }
    auto by_slot = tabulate(gltf_array(document.json, "animations").size(), std::identity());
    for (const AddedClip& clip : embedding.added) {
        by_slot.push_back(add_new_clip(document, embedding.scene, rig, clip));
    }
    for (std::size_t index = 0; index < embedding.effects.size(); ++index) {
        EffectFile& effect = embedding.effects[index];
        const auto animations =
            mapped(embedding.slots[index], [&](ClipSlot slot) { return by_slot[slot]; });
        document.owner = effect.name;
        const int bone = effect.baked.parent;
        const Placement placement = place_effect(document.json, rig, bone);
        add_effect(document, std::move(effect.baked), effect.name, placement, animations);
        obey_extensions(document, rig, bone);
        hide_effects(document);
        add_metadata(document.json["asset"], effect.name, effect.metadata);
    }
    return document;
}

} // namespace

std::vector<StoredClip> stored_clips(const GltfFile& file) {
    std::vector<StoredClip> clips;
    const bool has_effects = file.json.contains(GltfJson::json_pointer("/asset/extras/trailbake"));
    for (const GltfJson& animation : gltf_array(file.json, "animations")) {
        const std::string owner = owner_of(animation);
        StoredClip& clip =
            clips.emplace_back(StoredClip{animation.value("name", ""), !owner.empty()});
        for (std::size_t index = 0; has_effects && index < gltf_array(animation, "samplers").size();
             ++index) {
            // A hidden effect has only one key.
            const GltfJson& times =
                sampler_accessor(file.json, animation.at("samplers")[index], "input");
            if (owner_of(times) != owner && !owner_of(times).empty() &&
                gltf_size(times, "count") > 1) {
                clip.effects.insert(owner_of(times));
            }
        }
    }
    return clips;
}

Bytes embed_in_gltf(Embedding&& embedding, bool binary) {
    return reading_gltf([&] { return serialise(copy_with_effects(embedding), binary); });
}

} // namespace trailbake
