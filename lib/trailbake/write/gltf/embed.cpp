#include "trailbake/write/gltf/character.h"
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
    int top = parent;
    while (rig.nodes[top].parent != no_node) {
        top = rig.nodes[top].parent;
    }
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

/// The accessors of one key that shrinks all of an effect's nodes to the same point.
struct HidingKey {
    std::size_t time = 0;
    std::size_t scale = 0;
    /// For sibling joints: scale alone would leave a line between them, which lights stray pixels.
    std::optional<std::size_t> translation;
};

HidingKey add_hiding_key(GltfDocument& document, const GltfJson& node) {
    const auto [time, scale] =
        add_scale_key(document, node.at("extras").at(hidden_key).get<double>());
    HidingKey key{time, scale};
    if (!node.contains("mesh") && !node.contains("children")) {
        const Floats place = node.value("translation", Floats(3));
        if (place.size() != 3) {
            fail("an embedded joint's translation has {} numbers, and needs 3", place.size());
        }
        key.translation = add_floats(document, place, 3);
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
        std::optional<HidingKey> key;
        for (std::size_t index = 0; index < gltf_array(document.json, "animations").size();
             ++index) {
            GltfJson& animation = document.json["animations"][index];
            if (std::ranges::any_of(gltf_array(animation, "channels"), plays)) {
                continue;
            }
            if (!key) {
                key = add_hiding_key(document, nodes[first]);
            }
            add_channels(animation, key->time, key->scale, effect.second, "scale");
            if (key->translation) {
                add_channels(animation, key->time, *key->translation, effect.second, "translation");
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

void change_character(GltfDocument& document, Embedding& embedding) {
    for (const EffectFile& effect : embedding.effects) {
        remove_owned(document, effect.name);
    }
    const Rig rig = rig_in_copy(embedding.scene, document.json);
    const auto added = mapped(embedding.added, [&](const AddedClip& clip) {
        return add_new_clip(document, embedding.scene, rig, clip);
    });
    for (std::size_t index = 0; index < embedding.effects.size(); ++index) {
        EffectFile& effect = embedding.effects[index];
        const auto animations = mapped(embedding.slots[index], [&](const ClipSlot& slot) {
            return slot.is_added ? added[slot.index] : slot.index;
        });
        document.owner = effect.name;
        const Placement placement = place_effect(document.json, rig, effect.baked.parent);
        add_effect(document, std::move(effect.baked), effect.name, placement, animations);
        obey_extensions(document, placement.parent);
        hide_effects(document);
        add_metadata(document.json["asset"], effect.name, effect.metadata);
    }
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
            const GltfJson& times = file.json.at("accessors")
                                        .at(gltf_size(animation.at("samplers").at(index), "input"));
            if (owner_of(times) != owner && !owner_of(times).empty() &&
                gltf_size(times, "count") > 1) {
                clip.effects.insert(owner_of(times));
            }
        }
    }
    return clips;
}

Bytes embed_in_gltf(Embedding&& embedding, bool binary) {
    return reading_gltf([&] {
        GltfDocument copy = copy_character(*embedding.scene.gltf);
        change_character(copy, embedding);
        return serialise(std::move(copy), binary);
    });
}

} // namespace trailbake
