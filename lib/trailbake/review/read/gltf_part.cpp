#include "trailbake/review/read/gltf_part.h"

#include "trailbake/core/limits.h"
#include "trailbake/import/gltf/accessor.h"

#include <tiny_gltf.h>

#include <numeric>

namespace trailbake {
namespace {

/// The largest output, and as much again for a character around it.
constexpr std::size_t most_played_vertices = 2 * limits::vertices;

void count_vertices(PartSource& source, std::size_t count) {
    source.vertices += count;
    if (source.vertices > most_played_vertices) {
        fail("the meshes are past the limit of {} vertices, morph targets included. Bake without "
             "--embed, or bake less at once",
             most_played_vertices);
    }
}

/// An attribute with one item for each of `count` vertices; none if it is absent.
/// A colour may lack its alpha.
template <class Vector>
std::vector<Vector> read_attribute(const GltfFile& file, const GltfJson& attributes,
                                   const std::string& name, std::size_t count) {
    if (!attributes.contains(name)) {
        return {};
    }
    const Accessor accessor = read_accessor(file, attributes, name);
    constexpr auto width = static_cast<std::size_t>(Vector::SizeAtCompileTime);
    const bool fits = accessor.width == width || (name == "COLOR_0" && accessor.width == 3);
    if (accessor.count != count || !fits) {
        fail("{} has {} items of {} numbers, not {} of {}. Export the file again", name,
             accessor.count, accessor.width, count, width);
    }
    std::vector<Vector> values(count, Vector::Ones());
    for (std::size_t vertex = 0; vertex < count; ++vertex) {
        std::copy_n(&accessor.numbers[vertex * accessor.width], accessor.width,
                    values[vertex].data());
    }
    return values;
}

std::size_t checked_index(double number, std::size_t count, std::string_view what) {
    if (!(number >= 0 && number < static_cast<double>(count))) {
        fail("{} {} is out of range: there are only {}. Export the file again", what, number,
             count);
    }
    return static_cast<std::size_t>(number);
}

/// Three indices for each triangle, from a list, a strip or a fan.
std::vector<std::uint32_t> read_triangles(const GltfFile& file, const GltfJson& primitive,
                                          std::size_t count) {
    std::vector<double> order(count);
    std::iota(order.begin(), order.end(), 0.0);
    if (primitive.contains("indices")) {
        order = read_accessor(file, primitive, "indices").numbers;
    }
    const std::size_t mode = gltf_size(primitive, "mode", TINYGLTF_MODE_TRIANGLES);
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

void read_surface(Part& part, const PartSource& source, const GltfJson& primitive,
                  std::size_t count) {
    const GltfLook look = primitive.contains("material")
                              ? source.looks[gltf_index(primitive, "material", source.looks.size())]
                              : GltfLook();
    part.look = look.look;
    const GltfFile& file = source.file;
    const GltfJson& attributes = primitive.at("attributes");
    Mesh& mesh = part.mesh;
    mesh.positions = read_attribute<Vec3>(file, attributes, "POSITION", count);
    mesh.normals = read_attribute<Vec3>(file, attributes, "NORMAL", count);
    mesh.tangents = read_attribute<Vec4>(file, attributes, "TANGENT", count);
    mesh.colors = read_attribute<Vec4>(file, attributes, "COLOR_0", count);
    mesh.uvs =
        read_attribute<Vec2>(file, attributes, fmt::format("TEXCOORD_{}", look.uv_set), count);
    for (Vec2& uv : mesh.uvs) {
        uv = look.uv_transform * uv;
        if (!(uv.cwiseAbs().sum() < std::numeric_limits<float>::max())) {
            fail("its texture transform is out of range. Export the file again");
        }
    }
    mesh.indices = read_triangles(file, primitive, count);
    if (part.effect) {
        for (const Vec2& birth : read_attribute<Vec2>(file, attributes, "TEXCOORD_1", count)) {
            mesh.births.push_back(birth.x());
        }
    }
}

void read_joints(Part& part, const PartSource& source, const GltfJson& skin) {
    const GltfJson& joints = gltf_array(skin, "joints");
    for (const GltfJson& joint : joints) {
        const std::size_t nodes = source.rig_indices.size();
        part.joints.push_back(source.rig_indices[gltf_index({{"joint", joint}}, "joint", nodes)]);
    }
    part.inverse_binds.assign(joints.size(), Affine::Identity());
    if (!skin.contains("inverseBindMatrices")) {
        return;
    }
    const Accessor binds = read_accessor(source.file, skin, "inverseBindMatrices");
    if (binds.width != 16 || binds.count < joints.size()) {
        fail("its skin has {} joints, but not as many inverse bind matrices. Export the file again",
             joints.size());
    }
    for (std::size_t joint = 0; joint < joints.size(); ++joint) {
        part.inverse_binds[joint] = Affine(Eigen::Matrix4d(&binds.numbers[joint * 16]));
    }
}

void read_influences(Part& part, PartSource& source, const GltfJson& attributes) {
    const std::size_t count = part.mesh.positions.size();
    for (int set = 0; attributes.contains(fmt::format("JOINTS_{}", set)); ++set) {
        count_vertices(source, set == 0 ? 0 : count);
        const auto joints =
            read_attribute<Vec4>(source.file, attributes, fmt::format("JOINTS_{}", set), count);
        const auto weights =
            read_attribute<Vec4>(source.file, attributes, fmt::format("WEIGHTS_{}", set), count);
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

void read_targets(Part& part, PartSource& source, const GltfJson& primitive) {
    const std::size_t count = part.mesh.positions.size();
    for (const GltfJson& target : gltf_array(primitive, "targets")) {
        count_vertices(source, count);
        part.position_targets.push_back(
            read_attribute<Vec3>(source.file, target, "POSITION", count));
        part.normal_targets.push_back(read_attribute<Vec3>(source.file, target, "NORMAL", count));
    }
}

const GltfJson& position_accessor(const GltfFile& file, const GltfJson& primitive) {
    const GltfJson& accessors = gltf_array(file.json, "accessors");
    return accessors[gltf_index(primitive.at("attributes"), "POSITION", accessors.size())];
}

} // namespace

bool has_plain_triangles(const GltfFile& file, const GltfJson& primitive) {
    if (gltf_size(primitive, "mode", TINYGLTF_MODE_TRIANGLES) < TINYGLTF_MODE_TRIANGLES ||
        !primitive.at("attributes").contains("POSITION")) {
        return false;
    }
    const GltfJson& positions = position_accessor(file, primitive);
    return positions.contains("bufferView") || positions.contains("sparse");
}

Part read_gltf_part(PartSource& source, std::size_t number, const GltfJson& mesh,
                    const GltfJson& primitive) {
    const GltfJson& node = source.file.json.at("nodes").at(number);
    Part part{node.value("name", "")};
    part.node = source.rig_indices[number];
    if (const GltfJson::json_pointer mark("/extras/trailbake");
        node.contains(mark) && node.at(mark).is_string()) {
        part.name = node.at(mark).get<std::string>();
        part.effect = true;
    }
    const std::size_t count = gltf_size(position_accessor(source.file, primitive), "count");
    count_vertices(source, count);
    read_surface(part, source, primitive, count);
    // A surface has up to six indices for each vertex. Any more weigh as vertices do.
    count_vertices(source, std::max(part.mesh.indices.size() / 6, count) - count);

    if (node.contains("skin") && primitive.at("attributes").contains("JOINTS_0")) {
        const GltfJson& skins = gltf_array(source.file.json, "skins");
        read_joints(part, source, skins[gltf_index(node, "skin", skins.size())]);
        read_influences(part, source, primitive.at("attributes"));
    } else {
        part.joints = {part.node};
        part.inverse_binds = {Affine::Identity()};
    }

    read_targets(part, source, primitive);
    std::vector<double> weights =
        node.value("weights", mesh.value("weights", std::vector<double>()));
    weights.resize(part.position_targets.size());
    part.rest_weights = sparse_weights(weights);
    if (part.effect && (!part.influences.empty() || !part.position_targets.empty())) {
        drop_bounds_triangle(part.mesh);
    }
    return part;
}

MorphWeights sparse_weights(std::span<const double> weights) {
    MorphWeights sparse;
    for (std::size_t target = 0; target < weights.size(); ++target) {
        if (weights[target] != 0) {
            sparse.emplace_back(target, weights[target]);
        }
    }
    return sparse;
}

} // namespace trailbake
