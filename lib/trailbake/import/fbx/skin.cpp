#include "trailbake/import/fbx/skin.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {
namespace {

/// Exporters write a cluster for every bone, most of them with no weights.
std::vector<std::size_t> weighted_clusters(const Document& document, std::size_t model) {
    std::vector<std::size_t> clusters;
    for (const Link& geometry : links_to(document, model, "Geometry")) {
        for (const Link& skin : links_to(document, geometry.source, "Deformer")) {
            for (const Link& cluster : links_to(document, skin.source, "Deformer")) {
                const Object& object = document.objects[cluster.source];
                if (object.subtype == "Cluster" &&
                    !child_of(object.record, "Weights").name.empty()) {
                    clusters.push_back(cluster.source);
                }
            }
        }
    }
    return clusters;
}

} // namespace

Skin read_skin(const Document& document, int number) {
    const std::vector<std::size_t>& models = document.models;
    Skin skin{geometric_transform(properties_of(document, models[number]))};
    for (const std::size_t cluster : weighted_clusters(document, models[number])) {
        // In the file, unlike in the SDK, a cluster's Transform leads from the mesh to the bone.
        const Record stored = child_of(document.objects[cluster].record, "Transform");
        const std::vector<double> matrix =
            stored.name.empty() ? std::vector<double>() : read_reals(stored);
        const std::vector<Link> bones = links_to(document, cluster, "Model");
        if (matrix.size() != 16 || bones.empty()) {
            fail("its skin has no bone or no bind matrix. Export the file again");
        }
        const auto bone = std::lower_bound(models.begin(), models.end(), bones.front().source);
        skin.bones[name_of(document.objects[*bone])] = {static_cast<int>(bone - models.begin()),
                                                        Affine(Eigen::Matrix4d(matrix.data())) *
                                                            skin.to_node};
    }
    return skin;
}

} // namespace trailbake::fbx
