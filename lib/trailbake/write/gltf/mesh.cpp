#include "trailbake/write/gltf/effect.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

std::size_t add_texture(GltfDocument& document, const Material& material, const std::string& name) {
    const std::size_t view = add_view(document, material.image);
    const std::size_t image = add_object(
        document, "images",
        {{"name", name}, {"bufferView", view}, {"mimeType", image_type(material.image)}});
    const std::size_t sampler =
        add_object(document, "samplers",
                   {{"magFilter", TINYGLTF_TEXTURE_FILTER_LINEAR},
                    {"minFilter", TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_LINEAR},
                    {"wrapS", material.repeats ? TINYGLTF_TEXTURE_WRAP_REPEAT
                                               : TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE},
                    {"wrapT", TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE}});
    return add_object(document, "textures", {{"source", image}, {"sampler", sampler}});
}

/// KHR_materials_unlit ignores emission. So an unlit material that glows is written as emissive
/// black metal, which reflects no light.
GltfJson gltf_material(const Material& material) {
    constexpr std::array modes{"OPAQUE", "MASK", "BLEND", "BLEND"};
    const bool only_glows = material.glow > 0 && !material.lit;
    GltfJson json{{"doubleSided", material.double_sided},
                  {"alphaMode", modes[static_cast<std::size_t>(material.alpha)]}};
    json["pbrMetallicRoughness"] =
        to_gltf_json({{"baseColorFactor",
                       to_json(only_glows ? Vec4(0, 0, 0, material.color.w()) : material.color)},
                      {"metallicFactor", only_glows ? 1 : 0},
                      {"roughnessFactor", 0.9}});
    if (material.glow > 0) {
        json["emissiveFactor"] = to_gltf_json(to_json(Vec3(material.color.head<3>())));
        json["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"] =
            to_gltf_json(material.glow);
    } else if (!material.lit) {
        json["extensions"]["KHR_materials_unlit"] = GltfJson::object();
    }
    if (material.alpha == AlphaMode::add) {
        json["extras"][additive_key] = true;
    }
    return json;
}

template <class Integer>
std::size_t add_integers(GltfDocument& document, const std::vector<Integer>& numbers,
                         std::size_t width, ViewTarget target) {
    const std::size_t view = add_view(document, bytes_of(numbers), target);
    GltfJson accessor = float_accessor(view, 0, numbers.size() / width, width);
    accessor["componentType"] = sizeof(Integer) == 1   ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE
                                : sizeof(Integer) == 2 ? TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT
                                                       : TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
    return add_object(document, "accessors", std::move(accessor));
}

std::size_t add_indices(GltfDocument& document, const Mesh& mesh) {
    if (mesh.positions.size() >= std::numeric_limits<std::uint16_t>::max()) {
        return add_integers(document, mesh.indices, 1, ViewTarget::indices);
    }
    const std::vector<std::uint16_t> indices(mesh.indices.begin(), mesh.indices.end());
    return add_integers(document, indices, 1, ViewTarget::indices);
}

template <class Vector>
void add_attribute(GltfDocument& document, GltfJson& attributes, const char* name,
                   const std::vector<Vector>& values) {
    if (!values.empty()) {
        Floats floats;
        for (const Vector& value : values) {
            append_floats(floats, value);
        }
        attributes[name] =
            add_floats(document, floats, Vector::SizeAtCompileTime, ViewTarget::vertices);
    }
}

/// In as few bytes as hold them exactly.
void add_influences(GltfDocument& document, GltfJson& attributes,
                    const std::vector<Influence>& influences) {
    std::vector<std::uint16_t> joints;
    std::vector<Vec4> weights;
    std::vector<std::uint16_t> steps;
    bool are_steps = true;
    for (const Influence& influence : influences) {
        append(joints, influence.joints);
        for (const double weight : weights.emplace_back(influence.weights)) {
            steps.push_back(static_cast<std::uint16_t>(std::lround(weight * weight_steps)));
            are_steps = are_steps && steps.back() / weight_steps == weight;
        }
    }
    if (are_steps) {
        const std::size_t accessor = add_integers(document, steps, 4, ViewTarget::vertices);
        document.json["accessors"][accessor]["normalized"] = true;
        attributes["WEIGHTS_0"] = accessor;
    } else {
        add_attribute(document, attributes, "WEIGHTS_0", weights);
    }
    attributes["JOINTS_0"] =
        std::ranges::max(joints) <= UINT8_MAX
            ? add_integers(document, std::vector<std::uint8_t>(joints.begin(), joints.end()), 4,
                           ViewTarget::vertices)
            : add_integers(document, joints, 4, ViewTarget::vertices);
}

} // namespace

std::size_t add_material(GltfDocument& document, const Material& material,
                         const std::string& effect) {
    GltfJson json = gltf_material(material);
    // Godot shares materials of one name between files, so the name has a hash of the content.
    const std::string name =
        fmt::format("{}_{:.8}", effect, content_hash(json.dump() + material.image));
    if (!material.image.empty()) {
        const GltfJson texture{{"index", add_texture(document, material, name)}};
        json["pbrMetallicRoughness"]["baseColorTexture"] = texture;
        if (material.glow > 0) {
            json["emissiveTexture"] = texture;
        }
    }
    if (json.contains("extensions")) {
        const GltfJson extension = json["extensions"].begin().key();
        if (GltfJson& used = document.json["extensionsUsed"]; !contains(used, extension)) {
            used.push_back(extension);
        }
    }
    json["name"] = name;
    return add_object(document, "materials", std::move(json));
}

std::size_t add_mesh(GltfDocument& document, const Mesh& shape, const std::string& name,
                     std::size_t material, std::span<const MorphTarget> targets) {
    GltfJson mesh{{"name", name}};
    GltfJson& primitive = mesh["primitives"][0];
    GltfJson& attributes = primitive["attributes"];
    const auto births = mapped(shape.births, [](double birth) { return Vec2(birth, 0); });
    add_attribute(document, attributes, "POSITION", shape.positions);
    add_attribute(document, attributes, "NORMAL", shape.normals);
    add_attribute(document, attributes, "TANGENT", shape.tangents);
    add_attribute(document, attributes, "TEXCOORD_0", shape.uvs);
    add_attribute(document, attributes, "TEXCOORD_1", births);
    add_attribute(document, attributes, "COLOR_0", shape.colors);
    if (!shape.influences.empty()) {
        add_influences(document, attributes, shape.influences);
    }
    primitive["indices"] = add_indices(document, shape);
    primitive["material"] = material;
    for (const MorphTarget& target : targets) {
        GltfJson& offsets = primitive["targets"].emplace_back();
        add_attribute(document, offsets, "POSITION", target.positions);
        add_attribute(document, offsets, "NORMAL", target.normals);
        // With no clip playing, the first frame shows.
        mesh["weights"].push_back(primitive["targets"].size() == 1 ? 1 : 0);
    }
    return add_object(document, "meshes", std::move(mesh));
}

} // namespace trailbake
