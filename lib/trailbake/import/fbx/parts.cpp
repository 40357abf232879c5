#include "trailbake/import/fbx/parts.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {
namespace {

struct PartsSoFar {
    const Document& document;
    std::vector<int> rig_indices;
    std::optional<Materials> materials; ///< For Detail::look.
    std::vector<Primitive> parts;
    double vertices = 0; ///< Nodes can share a geometry.
};

/// `weights` has a list for each control point.
void read_cluster(Primitive& part, std::vector<VertexWeights>& weights, const PartsSoFar& read,
                  std::size_t cluster) {
    const Document& document = read.document;
    const Record& record = document.objects[cluster].record;
    const std::vector<Link> bones = links_to(document, cluster, "Model");
    // Exporters write a cluster for every bone, most of them with no weights.
    if (bones.empty() || child_of(record, "Indexes").name.empty()) {
        return;
    }
    const std::vector<std::int64_t> points = read_integers(child_of(record, "Indexes"));
    const std::vector<double> shares = read_reals(child_of(record, "Weights"));
    const std::vector<double> matrix = read_reals(child_of(record, "Transform"));
    if (shares.size() != points.size() || matrix.size() != 16 || part.joints.size() > UINT16_MAX) {
        fail("its skin is damaged. Export the file again");
    }
    for (std::size_t index = 0; index < points.size(); ++index) {
        if (static_cast<std::uint64_t>(points[index]) < weights.size() && shares[index] > 0) {
            weights[points[index]].emplace_back(shares[index], part.joints.size());
        }
    }
    const auto bone = std::ranges::lower_bound(document.models, bones.front().source);
    part.joints.push_back(read.rig_indices[bone - document.models.begin()]);
    // In the file, unlike in the SDK, a cluster's Transform leads from the mesh to the bone.
    part.inverse_binds.emplace_back(Affine(Eigen::Matrix4d(matrix.data())) *
                                    part.inverse_binds.front());
}

/// One part for each material that the geometry uses. The first joint of `whole` is its own node.
void read_geometry(PartsSoFar& read, Primitive whole, std::size_t model, std::size_t geometry) {
    const Document& document = read.document;
    Polygons polygons = read_polygons(document.objects[geometry].record,
                                      read.materials ? Detail::look : Detail::shape);
    const std::vector<std::uint32_t> indices = std::exchange(polygons.mesh.indices, {});
    whole.mesh = std::move(polygons.mesh);
    if (!whole.effect) {
        whole.mesh.colors.clear(); // FBX materials do not show them.
    }
    std::vector<VertexWeights> weights(polygons.points.size());
    for (const Link& skin : links_to(document, geometry, "Deformer")) {
        for (const Link& cluster : links_to(document, skin.source, "Deformer")) {
            if (document.objects[cluster.source].subtype == "Cluster") {
                read_cluster(whole, weights, read, cluster.source);
            }
        }
    }
    if (whole.joints.size() > 1) {
        set_influences(whole, [&](std::size_t vertex) { return weights[polygons.points[vertex]]; });
    }
    const std::vector<Link> materials =
        read.materials ? links_to(document, model, "Material") : std::vector<Link>();
    std::map<std::size_t, std::vector<std::uint32_t>> by_material;
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        const auto place = static_cast<std::size_t>(polygons.materials[corner / 3]);
        by_material[std::min(place, materials.size())].push_back(indices[corner]);
    }
    for (auto& group : by_material) {
        read.vertices +=
            static_cast<double>(std::max(whole.mesh.positions.size(), group.second.size() / 6));
        check_vertex_count(read.vertices);
        Primitive& part = read.parts.emplace_back(whole);
        part.mesh.indices = std::move(group.second);
        part.surface = group.first < materials.size()
                           ? read.materials->read(materials[group.first].source)
                           : Surface{.double_sided = true};
    }
}

} // namespace
} // namespace trailbake::fbx

namespace trailbake {

std::vector<Primitive> read_fbx_parts(const Scene& scene, const std::vector<int>& nodes,
                                      Detail detail) {
    const fbx::Document& document = *scene.fbx;
    fbx::PartsSoFar read{document, indices_by_number(scene.rig),
                         detail == Detail::look ? std::optional(fbx::Materials{scene})
                                                : std::nullopt};
    for (const int node : nodes) {
        const Node& source = scene.rig.nodes[node];
        within(source.name, [&] {
            const std::size_t model = document.models[source.number];
            const fbx::Properties properties = properties_of(document, model);
            const std::string effect = properties.text(fbx::marks::effect);
            const Primitive whole{.name = effect.empty() ? source.name : effect,
                                  .effect = !effect.empty(),
                                  .node = node,
                                  .joints = {node},
                                  .inverse_binds = {geometric_transform(properties)}};
            for (const fbx::Link& link : links_to(document, model, "Geometry")) {
                read_geometry(read, whole, model, link.source);
            }
        });
    }
    return std::move(read.parts);
}

} // namespace trailbake
