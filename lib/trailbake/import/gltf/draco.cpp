#include "trailbake/import/gltf/draco.h"

#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/import/assimp/meshes.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

constexpr const char* draco_extension = "KHR_draco_mesh_compression";

/// Adds an accessor with the count of the one that `owner[key]` points to, and returns its index.
std::size_t add_accessor_like(GltfJson& document, const GltfFile& file, const GltfJson& owner,
                              std::string_view key, const char* type, int component) {
    const GltfJson& accessors = gltf_array(file.json, "accessors");
    const std::size_t count =
        gltf_size(accessors[gltf_index(owner, key, accessors.size())], "count");
    if (count > limits::vertices) {
        fail("{} Draco vertices are past the limit of {}", count, limits::vertices);
    }
    document["accessors"].push_back(
        {{"count", count}, {"type", type}, {"componentType", component}});
    return document["accessors"].size() - 1;
}

} // namespace

bool is_draco(const GltfJson& primitive) {
    return primitive.contains("extensions") && primitive.at("extensions").contains(draco_extension);
}

SkinnedPart read_draco_primitive(const GltfFile& file, const GltfJson& primitive) {
    const GltfJson& extension = primitive.at("extensions").at(draco_extension);
    const std::string_view bytes =
        view_bytes(file, gltf_index(extension, "bufferView", file.views.size()));
    GltfJson document = GltfJson::parse(fmt::format(
        R"({{"asset": {{"version": "2.0"}}, "extensionsUsed": ["{0}"], "extensionsRequired": ["{0}"],
            "scene": 0, "scenes": [{{"nodes": [0]}}], "nodes": [{{"mesh": 0}}],
            "buffers": [{{"byteLength": {1}, "uri": "data:application/octet-stream;base64,{2}"}}],
            "bufferViews": [{{"buffer": 0, "byteLength": {1}}}]}})",
        draco_extension, bytes.size(), to_base64(bytes)));

    // Assimp 5.2 loses decoded indices of 32 bits.
    GltfJson alone{{"indices", add_accessor_like(document, file, primitive, "indices", "SCALAR",
                                                 TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT)}};
    GltfJson& compressed = alone["extensions"][draco_extension];
    compressed["bufferView"] = 0;
    constexpr std::array<std::array<const char*, 3>, 3> renames{{{"POSITION", "POSITION", "VEC3"},
                                                                 {"JOINTS_0", "COLOR_0", "VEC4"},
                                                                 {"WEIGHTS_0", "COLOR_1", "VEC4"}}};
    for (const auto& rename : renames) {
        if (extension.at("attributes").contains(rename[0])) {
            compressed["attributes"][rename[1]] = gltf_size(extension.at("attributes"), rename[0]);
            alone["attributes"][rename[1]] =
                add_accessor_like(document, file, primitive.at("attributes"), rename[0], rename[2],
                                  TINYGLTF_COMPONENT_TYPE_FLOAT);
        }
    }
    document["meshes"][0]["primitives"][0] = alone;
    SkinnedPart mesh = decode_draco(document.dump());
    if (mesh.part.points.size() > std::numeric_limits<std::uint16_t>::max()) {
        fail("its Draco mesh has more than 65535 vertices in one primitive. Export it without "
             "compression, or give --bone, --base and --tip");
    }
    return mesh;
}

} // namespace trailbake
