#include "trailbake/import/fbx/skin.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/transform.h"
#include "trailbake/import/geometry.h"

namespace trailbake::fbx {
namespace {

/// Exporters write a cluster for every bone, most of them with no weights.
std::vector<std::size_t> weighted_clusters(const Document& document, std::size_t model) {
    std::vector<std::size_t> clusters;
    for (const Link& geometry : links_to(document, model, "Geometry")) {
        for (const Link& skin : links_to(document, geometry.source, "Deformer")) {
            for (const Link& cluster : links_to(document, skin.source, "Deformer")) {
                const Object& object = document.objects[cluster.source];
                const Record stored = child_of(object.record, "Weights");
                if (object.subtype != "Cluster" || stored.name.empty()) {
                    continue;
                }
                const std::vector<double> weights = read_reals(stored);
                if (std::any_of(weights.begin(), weights.end(),
                                [](double weight) { return weight > 1 - rigid_weight; })) {
                    clusters.push_back(cluster.source);
                }
            }
        }
    }
    return clusters;
}

} // namespace

MeshBinding read_binding(const Document& document, int number) {
    const std::vector<std::size_t>& models = document.models;
    const Affine geometric =
        geometric_transform(properties_of(document, document.objects[models[number]].record));
    const std::vector<std::size_t> clusters = weighted_clusters(document, models[number]);
    if (clusters.empty()) {
        return {number, geometric};
    }
    if (clusters.size() > 1) {
        fail_not_rigid();
    }
    // In the file, unlike in the SDK, a cluster's Transform leads from the mesh to the bone.
    const Record stored = child_of(document.objects[clusters.front()].record, "Transform");
    const std::vector<double> matrix =
        stored.name.empty() ? std::vector<double>() : read_reals(stored);
    const std::vector<Link> bones = links_to(document, clusters.front(), "Model");
    if (matrix.size() != 16 || bones.empty()) {
        fail("its skin has no bone or no bind matrix. Export the file again");
    }
    const auto bone = std::lower_bound(models.begin(), models.end(), bones.front().source);
    return {static_cast<int>(bone - models.begin()),
            Affine(Eigen::Matrix4d(matrix.data())) * geometric};
}

} // namespace trailbake::fbx
