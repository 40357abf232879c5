#include "trailbake/review/page/model.h"

#include "trailbake/import/gltf/compression.h"
#include "trailbake/write/gltf/character.h"

namespace trailbake {
namespace {

void unpack_meshopt_views(GltfDocument& document, const GltfFile& file) {
    for (std::size_t index = 0; index < file.views.size(); ++index) {
        if (meshopt_extension(file.json.at("bufferViews").at(index)) != nullptr) {
            const std::size_t added = add_view(document, view_bytes(file, index));
            GltfJson& views = document.json["bufferViews"];
            views[index].erase("extensions");
            views[index].update(GltfJson(views[added]));
        }
    }
}

/// The page has no decoder for Draco meshes or for compressed textures.
void drop_compressed(GltfJson& json) {
    json.erase("extensionsRequired");
    auto used = json.value("extensionsUsed", std::vector<std::string>());
    std::erase(used, draco_extension);
    json["extensionsUsed"] = used;
    for (GltfJson& mesh : json["meshes"]) {
        auto& primitives = mesh.at("primitives").get_ref<GltfJson::array_t&>();
        std::erase_if(primitives, is_draco);
        for (GltfJson& primitive : primitives) {
            primitive.erase("extensions");
        }
    }
}

/// Whether it shows something that its document does not have, as a skeleton is.
bool has_made_part(const PlayedFile& file) {
    return std::ranges::any_of(file.parts, [&](const Primitive& part) {
        return !part.effect && !part.influences.empty() &&
               !file.scene.rig.nodes[part.node].has_mesh;
    });
}

} // namespace

Bytes standalone_glb(const PlayedFile& file) {
    if (!file.scene.gltf || has_made_part(file) || !file.reveals.empty()) {
        return rebuilt_glb(file);
    }
    return reading_gltf([&] {
        GltfDocument document = copy_character(*file.scene.gltf);
        unpack_meshopt_views(document, *file.scene.gltf);
        drop_compressed(document.json);
        return serialise(std::move(document), true);
    });
}

} // namespace trailbake
