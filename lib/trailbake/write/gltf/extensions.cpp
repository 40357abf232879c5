#include "trailbake/write/gltf/character.h"

namespace trailbake {
namespace {

void list_vrm_materials(GltfJson& json) {
    GltfJson* vrm = vrm_with_material_list(json);
    if (vrm == nullptr) {
        return;
    }
    const GltfJson& materials = gltf_array(json, "materials");
    for (std::size_t index = gltf_array(*vrm, "materialProperties").size();
         index < materials.size(); ++index) {
        GltfJson entry{{"name", materials[index].value("name", "")},
                       {"shader", "VRM_USE_GLTFSHADER"},
                       {"renderQueue", -1}};
        for (const char* key :
             {"floatProperties", "vectorProperties", "textureProperties", "keywordMap", "tagMap"}) {
            entry[key] = GltfJson::object();
        }
        (*vrm)["materialProperties"].push_back(std::move(entry));
    }
}

/// The nearest of `node` and its ancestors that KHR_node_visibility can hide.
std::optional<std::size_t> visibility_switch(const GltfJson& nodes,
                                             std::optional<std::size_t> node) {
    std::vector<std::optional<std::size_t>> parents(nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        for (const GltfJson& child : gltf_array(nodes[index], "children")) {
            parents.at(child.get<std::size_t>()) = index;
        }
    }
    const GltfJson::json_pointer visibility("/extensions/KHR_node_visibility");
    while (node && !nodes[*node].contains(visibility)) {
        node = parents[*node];
    }
    return node;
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

} // namespace

void obey_extensions(GltfDocument& document, std::optional<std::size_t> bone) {
    GltfJson& json = document.json;
    list_vrm_materials(json);
    // Beside a bone, only a skinned mesh is at the top. It takes no motion from a parent, but it
    // is hidden with it.
    std::optional<std::size_t> parent = visibility_switch(json.at("nodes"), bone);
    if (!parent && contains(gltf_array(json, "extensionsUsed"), GltfJson("GODOT_single_root"))) {
        parent = 0; // The one root, which by that extension has no transform.
    }
    if (parent && json.contains("scenes")) {
        hang_top_nodes(document, *parent);
    }
}

GltfJson* vrm_with_material_list(GltfJson& json) {
    const bool has_list =
        json.contains(GltfJson::json_pointer("/extensions/VRM/materialProperties"));
    return has_list ? &json["extensions"]["VRM"] : nullptr;
}

} // namespace trailbake
