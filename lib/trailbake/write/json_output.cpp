#include "trailbake/core/text.h"
#include "trailbake/write/formats.h"

namespace trailbake {
namespace {

template <class Vector>
void add_list(Json& object, const char* key, const std::vector<Vector>& vectors) {
    if (!vectors.empty()) {
        object[key] = to_json(vectors);
    }
}

Json material_json(const Material& material) {
    Json json{{"lit", material.lit},
              {"blended", blends(material.alpha)},
              {"double_sided", material.double_sided},
              {"color", to_json(material.color)},
              {"repeats", material.repeats}};
    if (material.alpha == AlphaMode::mask || material.alpha == AlphaMode::add) {
        json[material.alpha == AlphaMode::mask ? "masked" : "additive"] = true;
    }
    if (material.glow > 0) {
        json["glow"] = material.glow;
    }
    if (!material.image.empty()) {
        json["texture"] =
            "data:" + image_type(material.image) + ";base64," + to_base64(material.image);
    }
    return json;
}

Json sections_json(std::span<const Section> sections) {
    Json json = Json::array();
    for (const Section& section : sections) {
        const auto ends = [](const Blade& blade) {
            return Json{{"base", to_json(blade.base)}, {"tip", to_json(blade.tip)}};
        };
        Json& row = json.emplace_back(Json{{"time", section.time}});
        row.update(ends(section.truth.value_or(section.blade)));
        row.update({{"alpha", section.alpha}, {"strip", section.strip}});
        if (section.truth) {
            row["drawn"] = ends(section.blade);
        }
    }
    return json;
}

Json mesh_json(const Mesh& mesh) {
    Json json = Json::object();
    add_list(json, "positions", mesh.positions);
    add_list(json, "uvs", mesh.uvs);
    add_list(json, "colors", mesh.colors);
    add_list(json, "normals", mesh.normals);
    add_list(json, "tangents", mesh.tangents);
    if (!mesh.births.empty()) {
        json["births"] = mesh.births;
    }
    Json& triangles = json["triangles"] = Json::array();
    for_triangles(mesh, [&](const Triangle& corners) { triangles.push_back(corners); });
    return json;
}

Json frames_json(const Baked& baked) {
    const Animation& animation = baked.animations.front();
    Json frames = Json::array();
    for (std::size_t index = 0; index < animation.frame_times.size(); ++index) {
        const MorphTarget& target = baked.targets[animation.first_target + index];
        Json& frame = frames.emplace_back(Json{{"time", animation.frame_times[index]}});
        for (std::size_t vertex = 0; vertex < target.positions.size(); ++vertex) {
            frame["positions"].push_back(
                to_json(Vec3(baked.mesh.positions[vertex] + target.positions[vertex])));
        }
    }
    return frames;
}

} // namespace

Bytes write_json(EffectFile&& effect) {
    const Baked& baked = effect.baked;
    // Growing an ordered object copies its members, so room is made before the large ones come.
    constexpr std::size_t most_members = 5;
    Json json{{"metadata", effect.metadata}, {"material", material_json(baked.material)}};
    json.get_ref<Json::object_t&>().reserve(most_members);
    for (const PackNode& node : effect.nodes) {
        Json& added = json["nodes"].emplace_back(
            Json{{"name", node.name}, {"sections", nullptr}, {"mesh", nullptr}});
        added["sections"] = sections_json(node.sections);
        added["mesh"] = mesh_json(node.mesh);
    }
    if (!effect.sections.empty()) {
        json["sections"] = sections_json(effect.sections);
    }
    if (effect.nodes.empty()) {
        json["mesh"] = mesh_json(baked.mesh);
    }
    if (baked.playback == Playback::morph) {
        json["frames"] = frames_json(baked);
    }
    return format_json(json);
}

} // namespace trailbake
