#include "trailbake/core/limits.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/review/played.h"
#include "trailbake/rope/options.h"

namespace trailbake {
namespace {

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
const Json& json_attribute(const Json& owner, const char* key, std::size_t count) {
    static const Json none = Json::array();
    if (!owner.contains(key)) {
        return none;
    }
    if (!owner.at(key).is_array() || owner.at(key).size() != count) {
        fail("'{}' is not a list of {} items, one for each vertex. Bake the file again", key,
             count);
    }
    return owner.at(key);
}

template <class Vector>
std::vector<Vector> json_vectors(const Json& owner, const char* key, std::size_t count) {
    return mapped(json_attribute(owner, key, count), json_vector<Vector>);
}

Mesh json_mesh(const Json& json) {
    const std::size_t count = json.at("positions").size();
    Mesh mesh;
    mesh.positions = json_vectors<Vec3>(json, "positions", count);
    mesh.uvs = json_vectors<Vec2>(json, "uvs", count);
    mesh.normals = json_vectors<Vec3>(json, "normals", count);
    mesh.tangents = json_vectors<Vec4>(json, "tangents", count);
    mesh.colors = json_vectors<Vec4>(json, "colors", count);
    mesh.births = json_attribute(json, "births", count).get<std::vector<double>>();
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
    std::vector<double> times;
    for (const Json& frame : frames) {
        const double time = narrow(frame.at("time").get<double>());
        if (time < (times.empty() ? 0 : times.back()) || time > limits::seconds) {
            fail("the frame at {} s is out of order or out of range. Bake the file again", time);
        }
        times.push_back(time);
        std::vector<Vec3> offsets = json_vectors<Vec3>(frame, "positions", base.size());
        if (offsets.size() != base.size()) {
            fail("the frame at {} s has no 'positions'. Bake the file again", time);
        }
        for (std::size_t vertex = 0; vertex < base.size(); ++vertex) {
            offsets[vertex] -= base[vertex];
        }
        part.position_targets.push_back(std::move(offsets));
    }
    part.normal_targets.resize(times.size());
    part.mesh.normals.clear(); // They hold for the first pose alone.
    return {times, [times](double time) -> MorphWeights {
                const KeyPosition place = locate(times, time);
                return {{place.index, 1 - place.fraction}, {place.next, place.fraction}};
            }};
}

} // namespace

PlayedFile play_json(const Json& json, const Path& path) {
    if (!(json.contains("mesh") || json.contains("nodes")) || !json.contains("metadata") ||
        !json.at("metadata").is_object()) {
        fail("this JSON is not a baked trail or rope: it has no 'mesh' and 'metadata'. Give a file "
             "that 'trail', 'rope' or 'bake' wrote");
    }
    const Json& metadata = json.at("metadata");
    PlayedFile file{{path, "JSON"}};
    file.scene.rig = make_rig({Node()});
    file.metadata = std::make_shared<const Json>(metadata);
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

} // namespace trailbake
