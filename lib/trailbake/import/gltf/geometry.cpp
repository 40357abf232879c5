#include "trailbake/import/gltf/geometry.h"

#include "trailbake/import/gltf/accessor.h"

#include <tiny_gltf.h>

#include <numeric>

namespace trailbake {
namespace {

const GltfJson& referenced(const GltfFile& file, const GltfJson& owner, std::string_view key,
                           std::string_view table) {
    const GltfJson& items = gltf_array(file.json, table);
    return items[gltf_index(owner, key, items.size())];
}

Accessor read_elements(const GltfFile& file, const GltfJson& owner, std::string_view key,
                       std::size_t width) {
    Accessor accessor = read_accessor(file, owner, key);
    if (accessor.width != width) {
        fail("'{}' has {} numbers in each element, not {}. Export the file again", key,
             accessor.width, width);
    }
    return accessor;
}

std::size_t checked_index(double number, std::size_t count, std::string_view what) {
    if (!(number >= 0 && number < static_cast<double>(count))) {
        fail("{} {} is out of range: there are only {}", what, number, count);
    }
    return static_cast<std::size_t>(number);
}

void read_triangles(const GltfFile& file, const GltfJson& primitive, RigidPart& part) {
    std::vector<double> indices(part.points.size());
    std::iota(indices.begin(), indices.end(), 0);
    if (primitive.contains("indices")) {
        indices = read_elements(file, primitive, "indices", 1).numbers;
    }
    const auto vertex = [&](std::size_t place) {
        return checked_index(indices[place], part.points.size(), "vertex");
    };
    const std::size_t mode = gltf_size(primitive, "mode", TINYGLTF_MODE_TRIANGLES);
    const std::size_t stride = mode == TINYGLTF_MODE_TRIANGLES ? 3 : 1;
    for (std::size_t at = 0; mode >= TINYGLTF_MODE_TRIANGLES && at + 2 < indices.size();
         at += stride) {
        part.triangles.push_back(
            {vertex(mode == TINYGLTF_MODE_TRIANGLE_FAN ? 0 : at), vertex(at + 1), vertex(at + 2)});
    }
}

/// The place in the skin of the joint that every vertex follows.
double only_joint(const GltfFile& file, const GltfJson& attributes) {
    const Accessor joints = read_elements(file, attributes, "JOINTS_0", 4);
    const Accessor weights = read_elements(file, attributes, "WEIGHTS_0", 4);
    if (joints.count != weights.count) {
        fail("it has {} joints for {} weights. Export the file again", joints.count, weights.count);
    }
    const auto first = weights.numbers.begin();
    const double joint = joints.numbers[std::max_element(first, first + 4) - first];
    for (std::size_t vertex = 0; vertex < joints.count; ++vertex) {
        double weight = 0;
        for (std::size_t slot = 4 * vertex; slot < 4 * vertex + 4; ++slot) {
            weight += joints.numbers[slot] == joint ? weights.numbers[slot] : 0;
        }
        if (weight < rigid_weight) {
            fail_not_rigid();
        }
    }
    return joint;
}

void bind_to_joint(const Scene& scene, const GltfJson& skin, double place, RigidPart& part) {
    const GltfJson& joints = gltf_array(skin, "joints");
    const std::size_t joint = checked_index(place, joints.size(), "joint");
    part.node = indices_by_number(
        scene.rig)[gltf_index({{"joint", joints[joint]}}, "joint", scene.rig.nodes.size())];
    if (skin.contains("inverseBindMatrices")) {
        const Accessor binds = read_elements(*scene.gltf, skin, "inverseBindMatrices", 16);
        const Affine to_joint(
            Eigen::Matrix4d(&binds.numbers[16 * checked_index(place, binds.count, "matrix")]));
        for (Vec3& point : part.points) {
            point = to_joint * point;
        }
    }
}

RigidPart read_primitive(const Scene& scene, int node, const GltfJson& source,
                         const GltfJson& primitive) {
    const GltfFile& file = *scene.gltf;
    const GltfJson& attributes = primitive.at("attributes");
    const Accessor positions = read_elements(file, attributes, "POSITION", 3);
    RigidPart part{node};
    part.points.reserve(positions.count);
    for (std::size_t vertex = 0; vertex < positions.count; ++vertex) {
        part.points.emplace_back(&positions.numbers[3 * vertex]);
    }
    read_triangles(file, primitive, part);
    if (source.contains("skin") && attributes.contains("JOINTS_0")) {
        bind_to_joint(scene, referenced(file, source, "skin", "skins"),
                      only_joint(file, attributes), part);
    }
    return part;
}

} // namespace

std::vector<RigidPart> read_gltf_parts(const Scene& scene, int node) {
    return reading_gltf([&] {
        const GltfJson& source = scene.gltf->json.at("nodes").at(scene.rig.nodes[node].number);
        const GltfJson& primitives =
            gltf_array(referenced(*scene.gltf, source, "mesh", "meshes"), "primitives");
        std::vector<RigidPart> parts;
        parts.reserve(primitives.size());
        for (const GltfJson& primitive : primitives) {
            parts.push_back(read_primitive(scene, node, source, primitive));
        }
        return parts;
    });
}

} // namespace trailbake
