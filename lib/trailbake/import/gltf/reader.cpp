#include "trailbake/import/gltf/reader.h"

#include "trailbake/core/limits.h"
#include "trailbake/import/gltf/animation.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

/// tinygltf gets the nodes alone. A character's accessors, views and channels are nearly all of
/// its JSON, and loading those through tinygltf doubles the time and checks none of them.
std::vector<tinygltf::Node> parse_nodes(const GltfJson& nodes) {
    if (nodes.size() > limits::nodes) {
        fail("{} nodes is past the limit of {}. Export the character alone", nodes.size(),
             limits::nodes);
    }
    const std::string text = R"({"asset":{"version":"2.0"},"nodes":)" + nodes.dump() + "}";
    tinygltf::Model model;
    std::string error;
    std::string warning;
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text.data(),
                                                  static_cast<unsigned>(text.size()), "") ||
        model.nodes.size() != nodes.size()) {
        fail("not valid glTF: {}", error);
    }
    return std::move(model.nodes);
}

Transform rest_transform(const tinygltf::Node& node, const GltfJson& json) {
    // tinygltf drops a malformed member without a word.
    const auto has = [&](const char* key, const std::vector<double>& numbers, std::size_t size) {
        if (json.contains(key) && numbers.size() != size) {
            fail("'{}' is not {} numbers", key, size);
        }
        return !numbers.empty();
    };
    if (has("matrix", node.matrix, 16)) {
        return to_transform(Affine(Eigen::Matrix4d(node.matrix.data())));
    }
    Transform rest;
    if (has("translation", node.translation, 3)) {
        rest.translation = Vec3(node.translation.data());
    }
    if (has("rotation", node.rotation, 4)) {
        rest.rotation = Quat(node.rotation.data()).normalized();
    }
    if (has("scale", node.scale, 3)) {
        rest.scale = Vec3(node.scale.data());
    }
    return rest;
}

Rig read_gltf_rig(const GltfJson& json) {
    const GltfJson& sources = gltf_array(json, "nodes");
    const std::vector<tinygltf::Node> parsed = parse_nodes(sources);
    std::vector<Node> nodes(parsed.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
        within(fmt::format("node {}", index), [&] {
            nodes[index].name = parsed[index].name;
            nodes[index].rest = rest_transform(parsed[index], sources[index]);
            nodes[index].has_mesh = parsed[index].mesh >= 0;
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

Scene read_gltf_scene(std::string_view bytes, const Path& path) {
    Scene scene{path, "glTF 2.0"};
    scene.gltf = std::make_shared<const GltfFile>(read_gltf_file(bytes, path));
    scene.side_files = scene.gltf->side_files;
    reading_gltf([&] {
        scene.rig = read_gltf_rig(scene.gltf->json);
        scene.clips = read_gltf_clips(scene.gltf, scene.rig);
    });
    return scene;
}

} // namespace trailbake
