#include "trailbake/anim/resample.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/transform.h"
#include "trailbake/review/read/fbx_parts.h"
#include "trailbake/review/read/readers.h"
#include "trailbake/write/fbx/marks.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace trailbake::fbx {
namespace {

/// For each control point, its weights, each with a place among the part's joints.
using PointWeights = std::vector<std::vector<std::pair<double, std::uint16_t>>>;

struct PartReader {
    PlayedFile& file;
    const Document& document;
    std::vector<int> rig_indices;
    Materials materials;
    double vertices = 0; ///< So far, since nodes can share a geometry.
};

void read_cluster(Primitive& part, PointWeights& weights, const PartReader& reader,
                  std::size_t cluster) {
    const Document& document = reader.document;
    const Record& record = document.objects[cluster].record;
    const std::vector<Link> bones = links_to(document, cluster, "Model");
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
            weights[points[index]].emplace_back(shares[index],
                                                static_cast<std::uint16_t>(part.joints.size()));
        }
    }
    const auto bone = std::ranges::lower_bound(document.models, bones.front().source);
    part.joints.push_back(reader.rig_indices[bone - document.models.begin()]);
    // In the file, unlike in the SDK, a cluster's Transform leads from the mesh to the bone.
    part.inverse_binds.emplace_back(Affine(Eigen::Matrix4d(matrix.data())) *
                                    part.inverse_binds.front());
}

/// The part's first joint is its own node, with which a point that has no weight moves.
void read_skin(Primitive& part, const Polygons& polygons, const PartReader& reader,
               std::size_t geometry) {
    PointWeights weights(polygons.points.size());
    for (const Link& skin : links_to(reader.document, geometry, "Deformer")) {
        for (const Link& cluster : links_to(reader.document, skin.source, "Deformer")) {
            if (reader.document.objects[cluster.source].subtype == "Cluster") {
                read_cluster(part, weights, reader, cluster.source);
            }
        }
    }
    if (part.joints.size() == 1) {
        return;
    }
    std::size_t sets = 1;
    for (auto& point : weights) {
        std::ranges::sort(point, std::greater());
        sets = std::max(sets, (point.size() + 3) / 4);
    }
    check_vertex_count(static_cast<double>(sets * polygons.points.size()));
    part.influences.assign(sets, std::vector(polygons.points.size(), Influence{{}, Vec4::Zero()}));
    for (std::size_t vertex = 0; vertex < polygons.points.size(); ++vertex) {
        const auto& point = weights[polygons.points[vertex]];
        double sum = 0;
        for (const auto& weight : point) {
            sum += weight.first;
        }
        part.influences[0][vertex].weights[0] = 1;
        for (std::size_t slot = 0; slot < point.size(); ++slot) {
            Influence& influence = part.influences[slot / 4][vertex];
            influence.joints[slot % 4] = point[slot].second;
            influence.weights[static_cast<Eigen::Index>(slot % 4)] = point[slot].first / sum;
        }
    }
}

/// One part for each material that the geometry uses.
void read_geometry(PartReader& reader, Primitive whole, std::size_t model, std::size_t geometry) {
    Polygons polygons = read_polygons(reader.document.objects[geometry].record);
    read_skin(whole, polygons, reader, geometry);
    const std::vector<std::uint32_t> indices = std::exchange(polygons.mesh.indices, {});
    whole.mesh = std::move(polygons.mesh);
    if (!whole.effect) {
        whole.mesh.colors.clear(); // FBX materials do not show them.
    }
    const std::vector<Link> materials = links_to(reader.document, model, "Material");
    std::map<std::size_t, std::vector<std::uint32_t>> by_material;
    for (std::size_t corner = 0; corner < indices.size(); ++corner) {
        const auto place = static_cast<std::size_t>(polygons.materials[corner / 3]);
        by_material[std::min(place, materials.size())].push_back(indices[corner]);
    }
    for (auto& group : by_material) {
        reader.vertices +=
            static_cast<double>(std::max(whole.mesh.positions.size(), group.second.size() / 6));
        check_vertex_count(reader.vertices);
        Primitive& part = reader.file.parts.emplace_back(whole);
        part.mesh.indices = std::move(group.second);
        part.surface = group.first < materials.size()
                           ? reader.materials.read(materials[group.first].source)
                           : Surface{.double_sided = true};
    }
}

/// Also adds the metadata of an effect to `effects`.
void read_model(PartReader& reader, int node, Json& effects) {
    const Node& source = reader.file.scene.rig.nodes[node];
    const std::size_t model = reader.document.models[source.number];
    const Properties properties =
        properties_of(reader.document, reader.document.objects[model].record);
    const std::string effect = as_utf8(properties.text(marks::effect));
    const Primitive whole{.name = effect.empty() ? source.name : effect,
                          .effect = !effect.empty(),
                          .node = node,
                          .joints = {node},
                          .inverse_binds = {geometric_transform(properties)}};
    for (const Link& link : links_to(reader.document, model, "Geometry")) {
        read_geometry(reader, whole, model, link.source);
    }
    if (const std::string text = properties.text(marks::metadata); !text.empty()) {
        if (Json metadata = within("its metadata", [&] { return parse_json(text); });
            metadata.is_object()) {
            effects[effect] = std::move(metadata);
        }
    }
}

/// In the shape that a glTF file has it: an effect's own, or a character's list of them.
Json file_metadata(const Document& document, const Json& effects) {
    if (effects.empty()) {
        return effects;
    }
    const bool has_character = std::ranges::any_of(document.models, [&](std::size_t model) {
        return properties_of(document, model).text(marks::effect).empty();
    });
    return has_character
               ? Json{{"version", effects.front().value("version", Json())}, {"effects", effects}}
               : effects.front();
}

} // namespace
} // namespace trailbake::fbx

namespace trailbake {

PlayedFile play_fbx(Scene scene) {
    PlayedFile file{std::move(scene)};
    // Engines key a take on its frames, and slerp between those.
    for (Clip& clip : file.scene.clips) {
        clip = resample(clip, clip.frame_rate);
    }
    file.morphs.resize(file.scene.clips.size());
    fbx::PartReader reader{file, *file.scene.fbx, indices_by_number(file.scene.rig), {file}};
    Json effects = Json::object();
    for (const int node : reader.rig_indices) {
        if (const Node& source = file.scene.rig.nodes[node]; source.has_mesh) {
            within(source.name, [&] { fbx::read_model(reader, node, effects); });
        }
    }
    file.metadata = std::make_shared<const Json>(fbx::file_metadata(reader.document, effects));
    return file;
}

} // namespace trailbake
