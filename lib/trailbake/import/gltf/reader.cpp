#include "trailbake/import/events.h"
#include "trailbake/import/format.h"
#include "trailbake/import/gltf/animation.h"

namespace trailbake {
namespace {

/// Replaces `numbers` by a member of as many, if the node has it.
bool read_member(const GltfJson& node, const char* key, std::span<double> numbers) {
    const GltfJson& items = gltf_array(node, key);
    if (node.contains(key) && (items.size() != numbers.size() ||
                               !std::ranges::all_of(items, std::mem_fn(&GltfJson::is_number)))) {
        fail("'{}' is not {} numbers", key, numbers.size());
    }
    std::copy(items.begin(), items.end(), numbers.begin());
    return !items.empty();
}

Transform rest_transform(const GltfJson& node) {
    if (Eigen::Matrix4d matrix; read_member(node, "matrix", {matrix.data(), 16})) {
        return to_transform(Affine(matrix));
    }
    Transform rest;
    read_member(node, "translation", {rest.translation.data(), 3});
    read_member(node, "rotation", {rest.rotation.coeffs().data(), 4});
    read_member(node, "scale", {rest.scale.data(), 3});
    rest.rotation.normalize();
    return rest;
}

/// A bad index is an error only once the mesh is used.
std::string gltf_mesh_name(const GltfJson& json, const GltfJson& node) {
    const GltfJson& mesh = node.at("mesh");
    const GltfJson::json_pointer name(
        fmt::format("/meshes/{}/name", mesh.is_number_unsigned() ? mesh.dump() : "-"));
    return json.contains(name) && json.at(name).is_string() ? json.at(name) : "";
}

Rig read_gltf_rig(const GltfJson& json) {
    const GltfJson& sources = gltf_array(json, "nodes");

    std::vector<Node> nodes(sources.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        within(fmt::format("node {}", index), [&] {
            nodes[index].name = sources[index].value("name", "");
            nodes[index].rest = rest_transform(sources[index]);
            nodes[index].has_mesh = sources[index].contains("mesh");
            nodes[index].mesh_name =
                nodes[index].has_mesh ? gltf_mesh_name(json, sources[index]) : "";
            nodes[index].of_effect = sources[index].contains("extras") &&
                                     sources[index].at("extras").contains("trailbake");
            for (const GltfJson& item : gltf_array(sources[index], "children")) {
                Node& child = nodes[gltf_index({{"child", item}}, "child", nodes.size())];
                if (child.parent != no_node) {
                    fail("its child {} has another parent, or is in a cycle", item.dump());
                }
                child.parent = static_cast<int>(index);
            }
        });
    }
    return make_rig(std::move(nodes));
}

} // namespace

Scene read_gltf_scene(Bytes&& bytes, const Path& path) {
    Scene scene{path, "glTF 2.0"};
    scene.gltf = std::make_shared<const GltfFile>(read_gltf_file(bytes, path));
    reading_gltf([&] {
        scene.rig = read_gltf_rig(scene.gltf->json);
        scene.clips = read_gltf_clips(scene.gltf, scene.rig);
        add_gltf_events(scene);
    });
    return scene;
}

} // namespace trailbake
