#include "trailbake/import/gltf/geometry.h"

#include "trailbake/import/gltf/accessor.h"
#include "trailbake/import/gltf/draco.h"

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
double only_joint(const SkinnedPart& mesh) {
    if (mesh.joints.size() != mesh.weights.size()) {
        fail("its joints and weights differ in number. Export the file again");
    }
    const auto first = mesh.weights.begin();
    const double joint = mesh.joints[std::max_element(first, first + 4) - first];
    for (std::size_t vertex = 0; vertex < mesh.joints.size(); vertex += 4) {
        double own = 0;
        double total = 0;
        for (std::size_t slot = vertex; slot < vertex + 4; ++slot) {
            own += mesh.joints[slot] == joint ? mesh.weights[slot] : 0;
            total += mesh.weights[slot];
        }
        if (own < rigid_weight * total) {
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

SkinnedPart read_plain_primitive(const GltfFile& file, const GltfJson& primitive) {
    const GltfJson& attributes = primitive.at("attributes");
    const Accessor positions = read_elements(file, attributes, "POSITION", 3);
    SkinnedPart mesh;
    mesh.part.points.reserve(positions.count);
    for (std::size_t vertex = 0; vertex < positions.count; ++vertex) {
        mesh.part.points.emplace_back(&positions.numbers[3 * vertex]);
    }
    read_triangles(file, primitive, mesh.part);
    if (attributes.contains("JOINTS_0")) {
        mesh.joints = read_elements(file, attributes, "JOINTS_0", 4).numbers;
        mesh.weights = read_elements(file, attributes, "WEIGHTS_0", 4).numbers;
    }
    return mesh;
}

RigidPart read_primitive(const Scene& scene, int node, const GltfJson& source,
                         const GltfJson& primitive) {
    const GltfFile& file = *scene.gltf;
    SkinnedPart mesh = is_draco(primitive) ? read_draco_primitive(file, primitive)
                                           : read_plain_primitive(file, primitive);
    mesh.part.node = node;
    if (source.contains("skin") && !mesh.joints.empty()) {
        bind_to_joint(scene, referenced(file, source, "skin", "skins"), only_joint(mesh),
                      mesh.part);
    }
    return std::move(mesh.part);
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
