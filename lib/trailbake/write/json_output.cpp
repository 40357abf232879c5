#include "trailbake/write/json_output.h"

#include "trailbake/core/image.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

template <class Vector>
void add_list(Json& object, const char* key, const std::vector<Vector>& vectors) {
    for (const Vector& vector : vectors) {
        object[key].push_back(to_json(vector));
    }
}

Json material_json(const Material& material) {
    Json json{{"lit", material.lit},
              {"blended", material.blended},
              {"double_sided", material.double_sided},
              {"color", to_json(material.color)},
              {"repeats", material.repeats}};
    if (!material.image.empty()) {
        json["texture"] =
            "data:" + image_type(material.image) + ";base64," + to_base64(material.image);
    }
    return json;
}

Json sections_json(std::span<const Section> sections) {
    Json json = Json::array();
    for (const Section& section : sections) {
        json.push_back({{"time", section.time},
                        {"base", to_json(section.blade.base)},
                        {"tip", to_json(section.blade.tip)},
                        {"alpha", section.alpha},
                        {"strip", section.strip}});
    }
    return json;
}

/// A morphed mesh ends with its bounds triangle, which only glTF players need.
Json mesh_json(Mesh mesh, std::size_t left_out) {
    Json json = Json::object();
    const auto add = [&](const char* key, auto& attribute) {
        attribute.resize(attribute.empty() ? 0 : attribute.size() - left_out);
        add_list(json, key, attribute);
    };
    add("positions", mesh.positions);
    add("uvs", mesh.uvs);
    add("colors", mesh.colors);
    add("normals", mesh.normals);
    add("tangents", mesh.tangents);
    if (!mesh.births.empty()) {
        json["births"] = mesh.births;
    }
    Json& triangles = json["triangles"] = Json::array();
    for (std::size_t first = 0; first + left_out < mesh.indices.size(); first += 3) {
        triangles.push_back(
            {mesh.indices[first], mesh.indices[first + 1], mesh.indices[first + 2]});
    }
    return json;
}

Json frames_json(const Baked& baked, std::size_t vertices) {
    const Animation& animation = baked.animations.front();
    Json frames = Json::array();
    for (std::size_t index = 0; index < animation.frame_times.size(); ++index) {
        const MorphTarget& target = baked.targets[animation.first_target + index];
        Json& frame = frames.emplace_back(Json{{"time", animation.frame_times[index]}});
        for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
            frame["positions"].push_back(
                to_json(Vec3(baked.mesh.positions[vertex] + target.positions[vertex])));
        }
    }
    return frames;
}

} // namespace

Bytes write_json(const Baked& baked, std::span<const Section> sections, const Json& metadata) {
    const std::size_t bounds_vertices = baked.playback == Playback::morph ? 3 : 0;
    // Growing an ordered object copies its members, so the large ones are set in place.
    Json json{{"metadata", metadata}, {"material", material_json(baked.material)}};
    json.get_ref<Json::object_t&>().reserve(5);
    if (!sections.empty()) {
        json["sections"] = sections_json(sections);
    }
    json["mesh"] = mesh_json(baked.mesh, bounds_vertices);
    if (baked.playback == Playback::morph) {
        json["frames"] = frames_json(baked, baked.mesh.positions.size() - bounds_vertices);
    }
    return format_json(json);
}

} // namespace trailbake
