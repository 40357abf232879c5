#include "trailbake/review/page/model.h"

#include "trailbake/import/gltf/draco.h"
#include "trailbake/import/gltf/meshopt.h"
#include "trailbake/playback/morph.h"
#include "trailbake/review/page/rebuilt.h"
#include "trailbake/write/character.h"
#include "trailbake/write/formats.h"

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

/// A JSON output has one part, and each of its frames is a morph target.
Baked baked_from_json(const PlayedFile& file) {
    const Primitive& part = file.parts.front();
    Baked baked{Playback::still, part.mesh, material_of(part.look)};
    for (const Clip& clip : file.scene.clips) {
        baked.playback = Playback::morph;
        Animation& animation = baked.animations.emplace_back(Animation{clip.name, clip.duration});
        animation.frame_times = file.morphs.front().at(part.node).times;
    }
    baked.targets.reserve(part.position_targets.size());
    for (const std::vector<Vec3>& offsets : part.position_targets) {
        baked.targets.push_back({offsets});
    }
    baked.culling = morph_bounds(baked);
    return baked;
}

} // namespace

Bytes standalone_glb(const PlayedFile& file) {
    if (file.scene.fbx) {
        return rebuilt_glb(file);
    }
    if (!file.scene.gltf) {
        return write_gltf({baked_from_json(file), {}, file.parts.front().name, Json::object()},
                          true);
    }
    return reading_gltf([&] {
        GltfDocument document = copy_character(*file.scene.gltf).document;
        unpack_meshopt_views(document, *file.scene.gltf);
        drop_compressed(document.json);
        return serialise(std::move(document), true);
    });
}

} // namespace trailbake
