#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/import/parts.h"

#include <tiny_gltf.h>

namespace trailbake {
namespace {

/// A material with the way that its texture reads a mesh's coordinates.
struct GltfMaterial {
    Surface surface;
    std::size_t uv_set = 0;
    Eigen::Affine2d uv_transform = Eigen::Affine2d::Identity(); ///< KHR_texture_transform.
};

struct MeshSource {
    const GltfFile& file;
    tinygltf::Model model;
    std::vector<int> rig_indices; ///< For each glTF node.
    std::optional<std::vector<GltfMaterial>> materials;
    std::map<std::size_t, std::shared_ptr<const Image>>
        images; ///< Each is decoded when first shown.
    std::size_t decoded_bytes = 0;
    std::size_t vertices = 0; ///< Read so far, morph targets included.
};

Bytes image_bytes(const GltfFile& file, const GltfJson& image) {
    if (!image.contains("uri")) {
        return Bytes(view_bytes(file, gltf_index(image, "bufferView", file.views.size())));
    }
    const auto& uri = image.at("uri").get_ref<const std::string&>();
    if (uri.starts_with("data:")) {
        return decode_data_uri(uri);
    }
    const std::optional<Path> path = uri_path(file, uri);
    if (!path) {
        fail("'{}' is not a relative path. Put the image beside the file", uri);
    }
    return read_file(*path);
}

/// Null, with a note, if it cannot be read: a character's own textures are no reason to refuse its
/// trail.
std::shared_ptr<const Image> cached_image(MeshSource& source, const tinygltf::Texture& texture) {
    if (texture.source < 0) {
        note("a texture is left out: it has no PNG or JPEG image");
        return nullptr;
    }
    const GltfJson& images = gltf_array(source.file.json, "images");
    const std::size_t index = checked_index(texture.source, images.size(), "image");
    const auto [place, is_new] = source.images.try_emplace(index);
    if (!is_new) {
        return place->second;
    }
    try {
        if (source.decoded_bytes > limits::file_bytes) {
            fail("the images are past the limit of {} MiB", limits::file_bytes >> 20U);
        }
        place->second =
            std::make_shared<const Image>(decode_image(image_bytes(source.file, images[index])));
        source.decoded_bytes += place->second->rgba.size();
    } catch (const Error& error) {
        note("image {} is left out: {}", index, error.what());
    }
    return place->second;
}

Wrap read_wrap(int wrap) {
    return wrap == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE     ? Wrap::clamp
           : wrap == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? Wrap::mirror
                                                           : Wrap::repeat;
}

void read_base_texture(MeshSource& source, const tinygltf::TextureInfo& reference,
                       const GltfJson& material, GltfMaterial& result) {
    const tinygltf::Texture& texture =
        checked_item(source.model.textures, reference.index, "texture");
    result.surface.texture = cached_image(source, texture);
    if (texture.sampler >= 0) {
        const tinygltf::Sampler& sampler =
            checked_item(source.model.samplers, texture.sampler, "sampler");
        result.surface.wraps = {read_wrap(sampler.wrapS), read_wrap(sampler.wrapT)};
    }
    const GltfJson transform = material.value(
        GltfJson::json_pointer(
            "/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform"),
        GltfJson::object());
    result.uv_set = gltf_size(transform, "texCoord", reference.texCoord);
    result.uv_transform.translate(Vec2(transform.value("offset", std::array{0.0, 0.0}).data()))
        .rotate(-transform.value("rotation", 0.0))
        .scale(Vec2(transform.value("scale", std::array{1.0, 1.0}).data()));
}

/// A Surface can give off only its own colour. Any other emission is left to `others`.
void read_glow(Surface& surface, const tinygltf::Material& material, const GltfJson& json) {
    const Vec3 emission(json.value("emissiveFactor", std::array{0.0, 0.0, 0.0}).data());
    const bool is_black = surface.color.head<3>().isZero(0);
    if (!surface.lit || emission.isZero(0) || !(is_black || emission == surface.color.head<3>()) ||
        material.emissiveTexture.index != material.pbrMetallicRoughness.baseColorTexture.index) {
        return;
    }
    surface.lit = !is_black;
    surface.color.head<3>() = emission;
    surface.glow = json.value(
        GltfJson::json_pointer("/extensions/KHR_materials_emissive_strength/emissiveStrength"),
        1.0);
}

/// Whether the value at a path in a material is in the Surface already, or changes no pixel.
bool is_accounted_for(std::string_view path) {
    constexpr std::array starts{"/name",
                                "/extras",
                                "/alpha",
                                "/doubleSided",
                                "/pbrMetallicRoughness/baseColor",
                                "/extensions/KHR_materials_unlit"};
    return path.ends_with("Texture/index") ||
           std::ranges::any_of(starts, [&](const char* start) { return path.starts_with(start); });
}

GltfMaterial read_gltf_material(MeshSource& source, std::size_t index) {
    const tinygltf::Material& material = source.model.materials[index];
    const GltfJson& json = source.file.json.at("materials").at(index);
    GltfMaterial result;
    Surface& surface = result.surface;
    surface.lit = !material.extensions.contains("KHR_materials_unlit");
    surface.double_sided = material.doubleSided;
    surface.alpha_mode = alpha_mode_of(material.alphaMode == "BLEND", material.alphaMode == "MASK",
                                       material.extras.Has(additive_key));
    surface.alpha_cutoff = material.alphaCutoff;
    const tinygltf::PbrMetallicRoughness& base = material.pbrMetallicRoughness;
    std::copy_n(base.baseColorFactor.begin(), std::min<std::size_t>(base.baseColorFactor.size(), 4),
                surface.color.begin());
    if (base.baseColorTexture.index >= 0) {
        read_base_texture(source, base.baseColorTexture, json, result);
    }
    read_glow(surface, material, json);
    auto& others = surface.others.emplace();
    const GltfJson flat = json.flatten();
    for (const auto& item : flat.items()) {
        if (!item.value().is_null() && !is_accounted_for(item.key())) {
            const GltfJson& value = item.value();
            others[item.key()] =
                value.is_number() ? fmt::format("{:.5g}", value.get<double>()) : value.dump();
        }
    }
    return result;
}

/// tinygltf gets only the tables that it is asked about. The others are nearly all of a character's
/// document, and GltfFile has read and checked them.
tinygltf::Model parse_model(const GltfJson& json) {
    GltfJson kept;
    for (const char* table :
         {"asset", "nodes", "meshes", "skins", "materials", "textures", "samplers"}) {
        if (json.contains(table)) {
            kept[table] = json.at(table);
        }
    }
    // It refuses indices whose accessor it does not have.
    for (GltfJson& mesh : kept["meshes"]) {
        for (GltfJson& primitive : mesh.at("primitives")) {
            primitive.erase("indices");
        }
    }
    const std::string text = kept.dump();
    tinygltf::Model model;
    std::string error;
    std::string warning;
    if (!tinygltf::TinyGLTF().LoadASCIIFromString(&model, &error, &warning, text.data(),
                                                  static_cast<unsigned>(text.size()), "")) {
        fail("not valid glTF: {}. Export the file again", trim(error));
    }
    return model;
}

/// The largest output, and as much again for a character around it.
constexpr std::size_t most_played_vertices = 2 * limits::vertices;

void count_vertices(MeshSource& source, std::size_t count) {
    source.vertices += count;
    if (source.vertices > most_played_vertices) {
        fail("the meshes are past the limit of {} vertices, morph targets included. Bake without "
             "--embed, or bake less at once",
             most_played_vertices);
    }
}

/// The vertex data of a primitive or a morph target, by name.
struct Streams {
    const GltfFile& file;
    std::map<std::string, int> accessors;
    std::map<std::string, Accessor> decoded; ///< From Draco.

    bool has(const std::string& name) const {
        return decoded.contains(name) || accessors.contains(name);
    }

    Accessor read(const std::string& name) const {
        return decoded.contains(name) ? decoded.at(name) : read_accessor(file, accessors.at(name));
    }
};

/// An attribute with one item for each of `count` vertices; none if it is absent.
/// A colour may lack its alpha.
template <class Vector>
std::vector<Vector> read_attribute(const Streams& streams, const std::string& name,
                                   std::optional<std::size_t> count) {
    if (!streams.has(name)) {
        return {};
    }
    const Accessor accessor = streams.read(name);
    constexpr auto width = static_cast<std::size_t>(Vector::SizeAtCompileTime);
    const bool fits = accessor.width == width || (name == "COLOR_0" && accessor.width == 3);
    if (accessor.count != count.value_or(accessor.count) || !fits) {
        fail("{} has {} items of {} numbers, not {} of {}. Export the file again", name,
             accessor.count, accessor.width, count.value_or(accessor.count), width);
    }
    std::vector<Vector> values(accessor.count, Vector::Ones());
    for (std::size_t vertex = 0; vertex < values.size(); ++vertex) {
        std::copy_n(&accessor.numbers[vertex * accessor.width], accessor.width,
                    values[vertex].data());
    }
    return values;
}

/// Three indices for each triangle, from a list, a strip or a fan.
std::vector<std::uint32_t> read_triangles(const Streams& streams, int mode, std::size_t count) {
    const std::vector<double> order = streams.has("indices")
                                          ? streams.read("indices").numbers
                                          : tabulate(static_cast<double>(count), std::identity());
    std::vector<std::uint32_t> indices;
    for (std::size_t first = 0; first + 2 < order.size();
         first += mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1) {
        std::array corners{mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : first, first + 1, first + 2};
        if (mode == TINYGLTF_MODE_TRIANGLE_STRIP && first % 2 == 1) {
            std::swap(corners[1], corners[2]);
        }
        for (const std::size_t corner : corners) {
            indices.push_back(
                static_cast<std::uint32_t>(checked_index(order[corner], count, "vertex")));
        }
    }
    return indices;
}

/// The last triangle of a deformed effect only sets its bounds. Two of its corners coincide.
void drop_bounds_triangle(Mesh& mesh) {
    const std::size_t size = mesh.indices.size();
    if (size >= 3 &&
        mesh.positions[mesh.indices[size - 3]] == mesh.positions[mesh.indices[size - 2]]) {
        mesh.indices.resize(size - 3);
    }
}

void read_shading(Primitive& part, const Streams& streams, const GltfMaterial& material) {
    Mesh& mesh = part.mesh;
    const std::size_t count = mesh.positions.size();
    part.surface = material.surface;
    mesh.normals = read_attribute<Vec3>(streams, "NORMAL", count);
    mesh.tangents = read_attribute<Vec4>(streams, "TANGENT", count);
    mesh.colors = read_attribute<Vec4>(streams, "COLOR_0", count);
    mesh.uvs = read_attribute<Vec2>(streams, fmt::format("TEXCOORD_{}", material.uv_set), count);
    for (Vec2& uv : mesh.uvs) {
        uv = material.uv_transform * uv;
        if (!(uv.cwiseAbs().sum() < std::numeric_limits<float>::max())) {
            fail("its texture transform is out of range. Export the file again");
        }
    }
    if (part.effect) {
        mesh.births = mapped(read_attribute<Vec2>(streams, "TEXCOORD_1", count),
                             [](const Vec2& birth) { return birth.x(); });
    }
}

void read_joints(Primitive& part, const MeshSource& source, const tinygltf::Skin& skin) {
    part.joints = mapped(
        skin.joints, [&](int joint) { return checked_item(source.rig_indices, joint, "joint"); });
    part.inverse_binds.assign(skin.joints.size(), Affine::Identity());
    if (skin.inverseBindMatrices < 0) {
        return;
    }
    const Accessor binds = read_accessor(source.file, skin.inverseBindMatrices);
    if (binds.width != 16 || binds.count < skin.joints.size()) {
        fail("its skin has {} joints, but not as many inverse bind matrices. Export the file again",
             skin.joints.size());
    }
    for (std::size_t joint = 0; joint < skin.joints.size(); ++joint) {
        part.inverse_binds[joint] = Affine(Eigen::Matrix4d(&binds.numbers[joint * 16]));
    }
}

void read_influences(Primitive& part, MeshSource& source, const Streams& streams) {
    const std::size_t count = part.mesh.positions.size();
    for (int set = 0; streams.has(fmt::format("JOINTS_{}", set)); ++set) {
        count_vertices(source, set == 0 ? 0 : count);
        const auto joints = read_attribute<Vec4>(streams, fmt::format("JOINTS_{}", set), count);
        const auto weights = read_attribute<Vec4>(streams, fmt::format("WEIGHTS_{}", set), count);
        if (weights.empty()) {
            fail("it has JOINTS_{0} without WEIGHTS_{0}. Export the file again", set);
        }
        std::vector<Influence>& influences = part.influences.emplace_back(count);
        for (std::size_t vertex = 0; vertex < count; ++vertex) {
            influences[vertex].weights = weights[vertex];
            for (int slot = 0; slot < 4; ++slot) {
                const double joint = weights[vertex][slot] == 0 ? 0 : joints[vertex][slot];
                influences[vertex].joints[slot] =
                    static_cast<std::uint16_t>(checked_index(joint, part.joints.size(), "joint"));
            }
        }
    }
}

/// `json` is the primitive as the file has it.
Primitive read_primitive(MeshSource& source, int number, const tinygltf::Primitive& primitive,
                         const GltfJson& json) {
    const tinygltf::Node& node = source.model.nodes[number];
    const bool effect = node.extras.Has("trailbake") && node.extras.Get("trailbake").IsString();
    Primitive part{effect ? node.extras.Get("trailbake").Get<std::string>() : node.name, effect};
    part.node = source.rig_indices[number];
    Streams streams{source.file, primitive.attributes};
    if (is_draco(json)) {
        streams.decoded = decode_draco(source.file, json.at("extensions").at(draco_extension));
    } else if (json.contains("indices")) {
        streams.accessors["indices"] = static_cast<int>(gltf_size(json, "indices"));
    }
    part.mesh.positions = read_attribute<Vec3>(streams, "POSITION", std::nullopt);
    const std::size_t count = part.mesh.positions.size();
    part.mesh.indices = read_triangles(streams, primitive.mode, count);
    // A usual mesh has up to six indices for each vertex. One with more counts by its indices.
    count_vertices(source, std::max(part.mesh.indices.size() / 6, count));
    if (node.skin >= 0 && streams.has("JOINTS_0")) {
        read_joints(part, source, checked_item(source.model.skins, node.skin, "skin"));
        read_influences(part, source, streams);
    } else {
        part.joints = {part.node};
        part.inverse_binds = {Affine::Identity()};
    }
    if (source.materials) {
        read_shading(part, streams,
                     primitive.material < 0
                         ? GltfMaterial()
                         : checked_item(*source.materials, primitive.material, "material"));
    }
    for (const std::map<std::string, int>& target : primitive.targets) {
        count_vertices(source, count);
        part.position_targets.push_back(
            read_attribute<Vec3>({source.file, target}, "POSITION", count));
        part.normal_targets.push_back(read_attribute<Vec3>({source.file, target}, "NORMAL", count));
    }
    std::vector<double> weights =
        node.weights.empty() ? source.model.meshes[node.mesh].weights : node.weights;
    weights.resize(part.position_targets.size());
    part.rest_weights = sparse_weights(weights);
    if (part.effect && (!part.influences.empty() || !part.position_targets.empty())) {
        drop_bounds_triangle(part.mesh);
    }
    return part;
}

void read_node_meshes(std::vector<Primitive>& parts, MeshSource& source, int number) {
    const tinygltf::Node& node = source.model.nodes[number];
    const tinygltf::Mesh& mesh = checked_item(source.model.meshes, node.mesh, "mesh");
    const GltfJson& listed = source.file.json.at("meshes").at(node.mesh).at("primitives");
    if (listed.size() != mesh.primitives.size()) { // tinygltf drops these without a word.
        fail("a primitive has no valid 'attributes'. Export the file again");
    }
    for (std::size_t index = 0; index < listed.size(); ++index) {
        const tinygltf::Primitive& primitive = mesh.primitives[index];
        if (primitive.mode >= TINYGLTF_MODE_TRIANGLES &&
            primitive.attributes.contains("POSITION")) {
            parts.push_back(read_primitive(source, number, primitive, listed[index]));
        } else if (source.materials) {
            note("a mesh of '{}' is left out: it is points or lines", node.name);
        }
    }
}

} // namespace

std::vector<Primitive> read_gltf_parts(const Scene& scene, const std::vector<int>& nodes,
                                       Detail detail) {
    return reading_gltf([&] {
        std::vector<Primitive> parts;
        MeshSource source{*scene.gltf, parse_model(scene.gltf->json), indices_by_number(scene.rig)};
        if (detail == Detail::look) {
            std::ranges::for_each(source.file.notes, add_note);
            source.materials = tabulate(source.model.materials.size(), [&](std::size_t index) {
                return within(fmt::format("material {}", index),
                              [&] { return read_gltf_material(source, index); });
            });
        }
        for (const int node : nodes) {
            const int number = scene.rig.nodes[node].number;
            within(fmt::format("node {}", number),
                   [&] { read_node_meshes(parts, source, number); });
        }
        return parts;
    });
}

} // namespace trailbake
