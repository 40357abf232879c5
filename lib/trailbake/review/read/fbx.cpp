#include "trailbake/anim/edits.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/review/read/readers.h"

namespace trailbake {
namespace {

/// In the shape that a glTF file has it: an effect's own, or a character's list of them.
Json fbx_metadata(const fbx::Document& document) {
    Json effects = Json::object();
    bool has_character = false;
    for (const std::size_t model : document.models) {
        const fbx::Properties properties = properties_of(document, model);
        const std::string effect = properties.text(fbx::marks::effect);
        const std::string text = properties.text(fbx::marks::metadata);
        has_character = has_character || effect.empty();
        if (Json metadata =
                text.empty() ? Json() : within("its metadata", [&] { return parse_json(text); });
            metadata.is_object()) {
            effects[effect] = std::move(metadata);
        }
    }
    if (effects.empty()) {
        return effects;
    }
    return has_character
               ? Json{{"version", effects.front().value("version", Json())}, {"effects", effects}}
               : effects.front();
}

} // namespace

PlayedFile play_fbx(Scene scene) {
    PlayedFile file{std::move(scene)};
    // Engines key a take on its frames, and slerp between those.
    for (Clip& clip : file.scene.clips) {
        clip = resample(clip, clip.frame_rate);
    }
    file.morphs.resize(file.scene.clips.size());
    std::vector<int> nodes = indices_by_number(file.scene.rig);
    std::erase_if(nodes, [&](int node) { return !file.scene.rig.nodes[node].has_mesh; });
    file.parts = read_parts(file.scene, nodes, Detail::look);
    file.metadata = std::make_shared<const Json>(fbx_metadata(*file.scene.fbx));
    return file;
}

} // namespace trailbake
