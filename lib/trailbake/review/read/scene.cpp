// What a player needs of an imported scene, beyond its rig and clips.

#include "trailbake/anim/edits.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/gltf/accessor.h"
#include "trailbake/review/played.h"

namespace trailbake {
namespace {

/// For each node of the rig, whether the file's scene has it. With no scene, all are shown.
std::vector<bool> nodes_in_scene(const Scene& scene, const std::vector<int>& rig_indices) {
    const GltfJson& json = scene.gltf->json;
    const GltfJson& scenes = gltf_array(json, "scenes");
    std::vector<bool> shown(rig_indices.size(), scenes.empty());
    if (scenes.empty()) {
        return shown;
    }
    const std::size_t chosen =
        json.contains("scene") ? gltf_index(json, "scene", scenes.size()) : 0;
    for (const GltfJson& root : gltf_array(scenes[chosen], "nodes")) {
        shown[rig_indices[gltf_index({{"node", root}}, "node", rig_indices.size())]] = true;
    }
    for (std::size_t node = 0; node < shown.size(); ++node) {
        const int parent = scene.rig.nodes[node].parent;
        shown[node] = shown[node] || (parent != no_node && shown[parent]);
    }
    return shown;
}

/// A weights channel. A cubic one has three rows for each key: slope in, value, slope out.
struct WeightKeys {
    std::vector<double> times;
    std::vector<MorphWeights> rows;
    std::string interpolation;
};

MorphWeights weights_at(const WeightKeys& keys, double time) {
    const KeyPosition place = locate(keys.times, time);
    MorphWeights weights;
    const auto add_row = [&](std::size_t row, double share) {
        for (const auto& [target, weight] : keys.rows[row]) {
            weights.emplace_back(target, weight * share);
        }
    };
    if (keys.interpolation == "CUBICSPLINE") {
        const double rest = 1 - place.fraction;
        const double bulge =
            (keys.times[place.next] - keys.times[place.index]) * place.fraction * rest;
        add_row(3 * place.index + 1, smoothstep(rest));
        add_row(3 * place.index + 2, bulge * rest);
        add_row(3 * place.next, -bulge * place.fraction);
        add_row(3 * place.next + 1, smoothstep(place.fraction));
    } else {
        const double fraction = keys.interpolation == "STEP" ? 0 : place.fraction;
        add_row(place.index, 1 - fraction);
        add_row(place.next, fraction);
    }
    return weights;
}

/// The importer has checked the key times.
MorphTrack read_morph_track(const GltfFile& file, const GltfJson& sampler, std::size_t targets) {
    auto keys = std::make_shared<WeightKeys>();
    keys->times = read_accessor(file, sampler, "input").numbers;
    keys->interpolation = sampler.value("interpolation", "LINEAR");
    const std::size_t rows = keys->times.size() * (keys->interpolation == "CUBICSPLINE" ? 3 : 1);
    const std::vector<double> numbers = read_accessor(file, sampler, "output").numbers;
    if (numbers.size() != rows * targets) {
        fail("a sampler has {} weights where {} morph targets need {}. Export the file again",
             numbers.size(), targets, rows * targets);
    }
    keys->rows = tabulate(rows, [&](std::size_t row) {
        return sparse_weights(std::span(numbers).subspan(row * targets, targets));
    });
    return {keys->times, [keys](double time) { return weights_at(*keys, time); }};
}

/// The number of morph targets of each node that has any.
std::map<int, std::size_t> count_targets(const std::vector<Primitive>& parts) {
    std::map<int, std::size_t> counts;
    for (const Primitive& part : parts) {
        const std::size_t count = part.position_targets.size();
        if (count > 0 && counts.try_emplace(part.node, count).first->second != count) {
            fail("the primitives of '{}' differ in their number of morph targets. Export the file "
                 "again",
                 part.name);
        }
    }
    return counts;
}

void read_morph_tracks(PlayedFile& file, const std::vector<int>& rig_indices) {
    const GltfFile& gltf = *file.scene.gltf;
    const std::map<int, std::size_t> targets = count_targets(file.parts);
    for (const GltfJson& animation : gltf_array(gltf.json, "animations")) {
        std::map<int, MorphTrack>& tracks = file.morphs.emplace_back();
        const GltfJson& samplers = gltf_array(animation, "samplers");
        for (const GltfJson& channel : gltf_array(animation, "channels")) {
            const GltfJson& target = channel.at("target");
            if (target.at("path") != "weights" || !target.contains("node")) {
                continue;
            }
            const int node = rig_indices[gltf_index(target, "node", rig_indices.size())];
            if (targets.contains(node)) {
                const GltfJson& sampler = samplers[gltf_index(channel, "sampler", samplers.size())];
                tracks[node] = read_morph_track(gltf, sampler, targets.at(node));
            }
        }
    }
}

Json gltf_metadata(const GltfJson& json) {
    const GltfJson::json_pointer place("/asset/extras/trailbake");
    return json.contains(place) && json.at(place).is_object() ? Json(json.at(place))
                                                              : Json::object();
}

/// In the shape that a glTF file has it: an effect's own, or a character's list of them.
Json fbx_metadata(const fbx::Document& document) {
    Json effects = Json::object();
    bool has_character = false;
    for (const std::size_t model : document.models) {
        const fbx::Properties properties = properties_of(document, model);
        const std::string effect = properties.text(fbx::marks::effect);
        const std::string text = properties.text(fbx::marks::metadata);
        has_character = has_character || effect.empty();
        Json metadata =
            text.empty() ? Json() : within("its metadata", [&] { return parse_json(text); });
        if (metadata.is_object()) {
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

PlayedFile play_scene(Scene scene) {
    PlayedFile file{std::move(scene)};
    const Rig& rig = file.scene.rig;
    const std::vector<int> rig_indices = indices_by_number(rig);
    std::vector<int> nodes =
        filtered(rig_indices, [&](int node) { return rig.nodes[node].has_mesh; });
    if (file.scene.gltf) {
        reading_gltf([&] {
            const std::vector<bool> shown = nodes_in_scene(file.scene, rig_indices);
            std::erase_if(nodes, [&](int node) { return !shown[node]; });
            file.parts = read_parts(file.scene, nodes, Detail::look);
            read_morph_tracks(file, rig_indices);
            file.metadata = std::make_shared<const Json>(gltf_metadata(file.scene.gltf->json));
        });
    } else if (file.scene.fbx) {
        // Engines key a take on its frames, and slerp between those.
        for (Clip& clip : file.scene.clips) {
            clip = resample(clip, clip.frame_rate);
        }
        file.morphs.resize(file.scene.clips.size());
        file.parts = read_parts(file.scene, nodes, Detail::look);
        file.metadata = std::make_shared<const Json>(fbx_metadata(*file.scene.fbx));
    } else {
        file.parts = read_parts(file.scene, nodes_with_meshes(rig), Detail::look);
    }
    return file;
}

} // namespace trailbake
