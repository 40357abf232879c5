// Reads a file into the parts, morph weights and metadata that are played.

#include "trailbake/anim/edits.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/import/import.h"
#include "trailbake/review/played.h"
#include "trailbake/rope/options.h"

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

/// The importer has checked the key times.
MorphTrack read_morph_track(const GltfFile& file, const GltfJson& sampler, std::size_t targets) {
    MorphTrack track{read_accessor(file, sampler, "input").numbers};
    track.interpolation = sampler.value("interpolation", "LINEAR");
    const std::size_t rows = track.times.size() * (track.interpolation == "CUBICSPLINE" ? 3 : 1);
    const std::vector<double> numbers = read_accessor(file, sampler, "output").numbers;
    if (numbers.size() != rows * targets) {
        fail("a sampler has {} weights where {} morph targets need {}. Export the file again",
             numbers.size(), targets, rows * targets);
    }
    track.rows = tabulate(rows, [&](std::size_t row) {
        return sparse_weights(std::span(numbers).subspan(row * targets, targets));
    });
    return track;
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

template <class Vector>
Vector json_vector(const Json& value) {
    constexpr auto width = static_cast<std::size_t>(Vector::SizeAtCompileTime);
    if (!value.is_array() || value.size() != width) {
        fail("{:.40} is not {} numbers. Bake the file again", value.dump(), width);
    }
    Vector vector(value.get<std::array<double, width>>().data());
    // The text is the shortest that gives the float back, and a GLB of this bake has that float.
    return vector.unaryExpr([](double number) { return static_cast<double>(narrow(number)); });
}

/// A member with one item for each of `count` vertices; empty if it is absent.
template <class Value>
std::vector<Value> json_attribute(const Json& owner, const char* key, std::size_t count) {
    if (!owner.contains(key)) {
        return {};
    }
    if (!owner.at(key).is_array() || owner.at(key).size() != count) {
        fail("'{}' is not a list of {} items, one for each vertex. Bake the file again", key,
             count);
    }
    if constexpr (std::is_arithmetic_v<Value>) {
        return owner.at(key).get<std::vector<Value>>();
    } else {
        return mapped(owner.at(key), json_vector<Value>);
    }
}

Mesh json_mesh(const Json& json) {
    const std::size_t count = json.at("positions").size();
    Mesh mesh{.positions = json_attribute<Vec3>(json, "positions", count),
              .uvs = json_attribute<Vec2>(json, "uvs", count),
              .normals = json_attribute<Vec3>(json, "normals", count),
              .tangents = json_attribute<Vec4>(json, "tangents", count),
              .colors = json_attribute<Vec4>(json, "colors", count),
              .births = json_attribute<double>(json, "births", count)};
    for (const Json& triangle : json.at("triangles")) {
        for (const double corner : json_vector<Vec3>(triangle)) {
            if (!(corner >= 0 && corner < static_cast<double>(count))) {
                fail("vertex {} is out of range: there are only {}. Bake the file again", corner,
                     count);
            }
            mesh.indices.push_back(static_cast<std::uint32_t>(corner));
        }
    }
    return mesh;
}

Surface json_surface(const Json& material) {
    Surface surface{material.value("lit", false), material.value("double_sided", true)};
    surface.alpha_mode =
        alpha_mode_of(material.value("blended", false), material.value("masked", false),
                      material.value("additive", false));
    surface.glow = material.value("glow", 0.0);
    if (material.contains("color")) {
        surface.color = json_vector<Vec4>(material.at("color"));
    }
    if (material.contains("texture")) {
        surface.texture = within("its texture", [&] {
            return std::make_shared<const Image>(
                decode_image(decode_data_uri(material.at("texture").get<std::string>())));
        });
    }
    surface.wraps = {material.value("repeats", false) ? Wrap::repeat : Wrap::clamp, Wrap::clamp};
    return surface;
}

/// On the one node that a JSON file has.
Primitive json_part(std::string name, Mesh mesh, const Surface& surface) {
    return {std::move(name), true, std::move(mesh), surface, 0, {0}, {Affine::Identity()}};
}

Primitive json_sections(const Json& sections) {
    Mesh mesh;
    const Json* strip = nullptr;
    for (const Json& section : sections) {
        const auto base = static_cast<std::uint32_t>(mesh.positions.size());
        const double time = narrow(section.at("time").get<double>());
        for (const double v : {0.0, 1.0}) {
            mesh.positions.push_back(json_vector<Vec3>(section.at(v == 0 ? "base" : "tip")));
            mesh.uvs.emplace_back(time, v);
            mesh.births.push_back(time);
            mesh.colors.emplace_back(1, 1, 1, section.at("alpha").get<double>());
        }
        if (strip != nullptr && *strip == section.at("strip")) {
            append(mesh.indices, {base - 2, base, base + 1, base - 2, base + 1, base - 1});
        }
        strip = &section.at("strip");
    }
    return json_part("sections", std::move(mesh), {});
}

/// Makes each frame a morph target of `part`.
MorphTrack json_frames(const Json& frames, Primitive& part) {
    const std::vector<Vec3>& base = part.mesh.positions;
    MorphTrack track;
    for (const Json& frame : frames) {
        const double time = narrow(frame.at("time").get<double>());
        if (time < (track.times.empty() ? 0 : track.times.back()) || time > limits::seconds) {
            fail("the frame at {} s is out of order or out of range. Bake the file again", time);
        }
        track.rows.push_back({{track.times.size(), 1.0}});
        track.times.push_back(time);
        std::vector<Vec3> offsets = json_attribute<Vec3>(frame, "positions", base.size());
        if (offsets.size() != base.size()) {
            fail("the frame at {} s has no 'positions'. Bake the file again", time);
        }
        std::ranges::transform(offsets, base, offsets.begin(), std::minus<Vec3>());
        part.position_targets.push_back(std::move(offsets));
    }
    part.normal_targets.resize(track.times.size());
    part.mesh.normals.clear(); // They hold for the first pose alone.
    return track;
}

PlayedFile play_json(const Json& json, const Path& path) {
    if (!(json.contains("mesh") || json.contains("nodes")) || !json.contains("metadata") ||
        !json.at("metadata").is_object()) {
        fail("this JSON is not a baked trail or rope: it has no 'mesh' and 'metadata'. Give a file "
             "that 'trail', 'rope' or 'bake' wrote");
    }
    const Json& metadata = json.at("metadata");
    PlayedFile file{.scene = {path, "JSON"}, .metadata = std::make_shared<const Json>(metadata)};
    file.scene.rig = make_rig({Node()});
    const Surface surface = json_surface(json.value("material", Json::object()));
    if (json.contains("nodes")) {
        for (const Json& node : json.at("nodes")) {
            const auto name = node.at("name").get<std::string>();
            file.parts.push_back(json_part(name, json_mesh(node.at("mesh")), surface));
        }
        return file;
    }
    Primitive& part = file.parts.emplace_back(
        json_part(metadata.value("name", ""), json_mesh(json.at("mesh")), surface));
    if (json.contains("sections")) {
        file.sections = json_sections(json.at("sections"));
    }
    if (json.contains("frames") && !json.at("frames").empty()) {
        const MorphTrack track = json_frames(json.at("frames"), part);
        Clip& clip = file.scene.clips.emplace_back(rest_clip(metadata.value("clip", part.name)));
        clip.duration = track.times.back();
        file.morphs = {{{part.node, track}}};
    }
    if (metadata.value(Json::json_pointer("/options/units"), "") == "px") {
        const Affine to_metres = to_pixels().inverse();
        part.mesh = transformed(to_metres, std::move(part.mesh));
        for (std::vector<Vec3>& offsets : part.position_targets) {
            offsets = transformed(to_metres, offsets);
        }
    }
    return file;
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

PlayedFile read_played_file(std::string_view bytes, const Path& path) {
    PlayedFile file = within(to_text(path), [&] {
        const std::string extension = extension_of(path);
        if (extension == ".json") {
            return reading_json("not a baked trail or rope", "Bake the file again",
                                [&] { return play_json(parse_json(bytes), path); });
        }
        const bool is_fbx = extension == ".fbx" || fbx::is_binary_fbx(bytes);
        if (!is_fbx && extension != ".gltf" && extension != ".glb" && !bytes.starts_with("glTF")) {
            fail("this is not baked output. Give a .glb, .gltf, .fbx or .json file");
        }
        SceneReader* const read = is_fbx ? read_fbx_scene : read_gltf_scene;
        return play_scene(read(Bytes(bytes), path));
    });
    // The parts of a pack are one effect, and are told apart by their nodes.
    for (Primitive& part : file.parts) {
        if (part.effect && !part.mesh.births.empty() && file.metadata->contains("clips") &&
            file.scene.format != "JSON") {
            part.name = file.scene.rig.nodes[part.node].name;
        }
    }
    return file;
}

PlayedFile load_played_file(const Path& path) {
    return read_played_file(read_file(path), path);
}

} // namespace trailbake
