#include "trailbake/import/parts.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/marks.h"
#include "trailbake/import/fbx/transform.h"

namespace trailbake::fbx {
namespace {

/// One corner of one polygon, in each of the ways by which an attribute can be looked up.
struct PolygonCorner {
    std::size_t point = 0;
    std::size_t corner = 0;
    std::size_t polygon = 0;
};

/// A LayerElement. One that the geometry lacks has no numbers.
struct LayerValues {
    std::size_t PolygonCorner::*key = nullptr; ///< Null if one value serves all.
    std::vector<double> numbers;
    std::vector<std::int64_t> indices;
    std::size_t width = 1;

    /// Exporters give a corner that has no value the index -1.
    Vec4 at(const PolygonCorner& corner) const {
        std::size_t place = key == nullptr ? 0 : corner.*key;
        if (!indices.empty()) {
            place = place < indices.size() ? static_cast<std::size_t>(indices[place]) : SIZE_MAX;
        }
        Vec4 value = Vec4::Zero();
        if (place < numbers.size() / width) {
            std::copy_n(&numbers[place * width], width, value.data());
        }
        return value;
    }
};

std::size_t PolygonCorner::*mapping_of(const Record& layer) {
    const std::string_view mapping = child_values(layer, "MappingInformationType").text(0);
    if (mapping == "ByPolygonVertex") {
        return &PolygonCorner::corner;
    }
    if (mapping == "ByPolygon") {
        return &PolygonCorner::polygon;
    }
    return mapping == "AllSame" ? nullptr : &PolygonCorner::point;
}

LayerValues read_layer(const Record& layer, std::string_view array, std::string_view indices,
                       std::size_t width) {
    const bool direct = child_values(layer, "ReferenceInformationType").text(0) == "Direct";
    return {mapping_of(layer), read_reals(child_of(layer, array)),
            read_integers(direct ? Record() : child_of(layer, indices)), width};
}

/// Places in `ShadingLayers` and `Shading`.
enum Shade : std::size_t {
    normal_layer,
    tangent_layer,
    binormal_layer,
    color_layer,
    uv_layer,
    birth_layer,
    layer_count
};
using ShadingLayers = std::array<LayerValues, layer_count>;
using Shading = std::array<Vec4, layer_count>;

ShadingLayers read_shading_layers(const Record& geometry) {
    const auto first = [&](const char* type, const std::string& array, std::size_t width) {
        return read_layer(child_of(geometry, type), array, array + "Index", width);
    };
    const Record second_uv = child_of(geometry, "LayerElementUV", 1);
    const bool has_births = child_values(second_uv, "Name").text(0) == "birth";
    return {first("LayerElementNormal", "Normals", 3),
            first("LayerElementTangent", "Tangents", 3),
            first("LayerElementBinormal", "Binormals", 3),
            read_layer(child_of(geometry, "LayerElementColor"), "Colors", "ColorIndex", 4),
            first("LayerElementUV", "UV", 2),
            read_layer(has_births ? second_uv : Record(), "UV", "UVIndex", 2)};
}

Shading shading_at(const ShadingLayers& layers, const PolygonCorner& corner) {
    Shading shading;
    for (std::size_t layer = 0; layer < layer_count; ++layer) {
        shading[layer] = layers[layer].at(corner);
    }
    return shading;
}

void append_shading(Mesh& mesh, const ShadingLayers& layers, const Shading& shading) {
    const auto has = [&](Shade layer) { return !layers[layer].numbers.empty(); };
    const Vec3 normal = shading[normal_layer].head<3>();
    const Vec3 tangent = shading[tangent_layer].head<3>();
    if (has(normal_layer)) {
        mesh.normals.push_back(normal);
    }
    if (has(tangent_layer)) {
        const bool mirrored = dot(normal.cross(tangent), shading[binormal_layer].head<3>()) < 0;
        mesh.tangents.emplace_back(tangent.x(), tangent.y(), tangent.z(), mirrored ? -1 : 1);
    }
    if (has(color_layer)) {
        mesh.colors.push_back(shading[color_layer]);
    }
    if (has(uv_layer)) {
        mesh.uvs.emplace_back(narrow(shading[uv_layer].x()), narrow(1 - shading[uv_layer].y()));
    }
    if (has(birth_layer)) {
        mesh.births.push_back(shading[birth_layer].x());
    }
}

/// A geometry's triangles. Vertex i is control point i; a point whose corners differ in normal,
/// colour or UV has further vertices after the last of those.
struct Polygons {
    Mesh mesh;                         ///< Without its indices.
    std::vector<std::uint32_t> points; ///< The control point of each vertex.
    std::map<std::size_t, std::vector<std::uint32_t>> indices; ///< By material.
};

/// Faces with none of the node's materials are listed under `material_count`.
Polygons read_polygons(const Record& geometry, Detail detail, std::size_t material_count) {
    const Record stored_points = child_of(geometry, "Vertices");
    const Record stored_corners = child_of(geometry, "PolygonVertexIndex");
    if (stored_points.name.empty() || stored_corners.name.empty()) {
        return {};
    }
    const std::vector<double> coordinates = read_reals(stored_points);
    const std::size_t count = coordinates.size() / 3;
    check_vertex_count(static_cast<double>(count));
    const ShadingLayers layers = read_shading_layers(detail == Detail::look ? geometry : Record());
    const Record material_layer = child_of(geometry, "LayerElementMaterial");
    const std::vector<std::int64_t> places = read_integers(child_of(material_layer, "Materials"));
    const LayerValues materials{mapping_of(material_layer), {places.begin(), places.end()}};

    Polygons polygons;
    std::vector<std::optional<PolygonCorner>> firsts(count); // The first corner of each vertex.
    std::vector<std::uint32_t> fan;
    PolygonCorner corner;
    for (const std::int64_t stored : read_integers(stored_corners)) {
        // The last corner of a polygon has its bits inverted.
        corner.point = static_cast<std::size_t>(stored < 0 ? ~stored : stored);
        if (corner.point >= count) {
            fail("a face has a vertex that is out of range. Export the file again");
        }
        if (!firsts[corner.point]) {
            firsts[corner.point] = corner;
        }
        if (shading_at(layers, *firsts[corner.point]) == shading_at(layers, corner)) {
            fan.push_back(static_cast<std::uint32_t>(corner.point));
        } else {
            check_vertex_count(static_cast<double>(firsts.size()));
            fan.push_back(static_cast<std::uint32_t>(firsts.size()));
            firsts.emplace_back(corner);
        }
        if (fan.size() >= 3) {
            const auto place = static_cast<std::size_t>(to_integer(materials.at(corner).x()));
            append(polygons.indices[std::min(place, material_count)],
                   {fan.front(), fan[fan.size() - 2], fan.back()});
        }
        ++corner.corner;
        if (stored < 0) {
            ++corner.polygon;
            fan.clear();
        }
    }
    for (std::size_t vertex = 0; vertex < firsts.size(); ++vertex) {
        const PolygonCorner first = firsts[vertex].value_or(PolygonCorner{vertex});
        polygons.points.push_back(static_cast<std::uint32_t>(first.point));
        polygons.mesh.positions.emplace_back(&coordinates[3 * first.point]);
        append_shading(polygons.mesh, layers, shading_at(layers, first));
    }
    return polygons;
}

struct PartsSoFar {
    const Scene& scene;
    Detail detail;
    std::vector<int> rig_indices;
    std::map<std::string, std::shared_ptr<const Image>> images; ///< Each is decoded once.
    std::vector<Primitive> parts;
    double vertices = 0; ///< Nodes can share a geometry.
};

Surface read_material(PartsSoFar& read, std::size_t material) {
    const Document& document = *read.scene.fbx;
    const Properties properties = properties_of(document, material);
    const bool ours = properties.own.contains(marks::blended);
    Surface surface{.lit = properties.integer(marks::unlit) == 0,
                    .double_sided = properties.integer(marks::double_sided, 1) != 0,
                    .alpha_mode = alpha_mode_of(properties.integer(marks::blended) != 0,
                                                properties.integer(marks::masked) != 0,
                                                properties.integer(additive_key) != 0),
                    .glow = properties.real(marks::glow, 0)};
    // Exporters disagree on what the properties of transparency mean, so only ours are believed.
    surface.color << properties.vector("DiffuseColor", Vec3::Ones()),
        ours ? properties.real("Opacity", 1) : 1;
    surface.color = surface.color.unaryExpr(&saturate);
    for (const Link& link : links_to(document, material, "Texture", "DiffuseColor")) {
        const Record& texture = document.objects[link.source].record;
        const std::string name = relative_name(texture);
        if (!read.images.contains(name)) {
            read.images[name] = load_texture(read.scene.path, name, embedded_image(document, name));
        }
        surface.texture = read.images[name];
        const Properties sampling = properties_of(document, texture);
        surface.wraps = {sampling.integer("WrapModeU") == 0 ? Wrap::repeat : Wrap::clamp,
                         sampling.integer("WrapModeV") == 0 ? Wrap::repeat : Wrap::clamp};
        if (surface.texture && !ours) {
            surface.color = Vec4::Ones(); // In the authoring tools a texture replaces the colour.
        }
    }
    return surface;
}

/// `weights` has a list for each control point.
void read_cluster(Primitive& part, std::vector<VertexWeights>& weights, const PartsSoFar& read,
                  std::size_t cluster) {
    const Document& document = *read.scene.fbx;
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
    const Document& document = *read.scene.fbx;
    const std::vector<Link> materials =
        read.detail == Detail::look ? links_to(document, model, "Material") : std::vector<Link>();
    Polygons polygons =
        read_polygons(document.objects[geometry].record, read.detail, materials.size());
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
    set_influences(whole, [&](std::size_t vertex) { return weights[polygons.points[vertex]]; });
    for (auto& group : polygons.indices) {
        read.vertices +=
            static_cast<double>(std::max(whole.mesh.positions.size(), group.second.size() / 6));
        check_vertex_count(read.vertices);
        Primitive& part = read.parts.emplace_back(whole);
        part.mesh.indices = std::move(group.second);
        part.surface = group.first < materials.size()
                           ? read_material(read, materials[group.first].source)
                           : Surface{.double_sided = true};
    }
}

} // namespace
} // namespace trailbake::fbx

std::vector<trailbake::Primitive>
trailbake::read_fbx_parts(const Scene& scene, const std::vector<int>& nodes, Detail detail) {
    using namespace fbx;
    const Document& document = *scene.fbx;
    PartsSoFar read{scene, detail, indices_by_number(scene.rig)};
    for (const int node : nodes) {
        const Node& source = scene.rig.nodes[node];
        within(source.name, [&] {
            const std::size_t model = document.models[source.number];
            const Properties properties = properties_of(document, model);
            const std::string effect = properties.text(marks::effect);
            const Primitive whole{.name = effect.empty() ? source.name : effect,
                                  .effect = !effect.empty(),
                                  .node = node,
                                  .joints = {node},
                                  .inverse_binds = {geometric_transform(properties)}};
            for (const Link& link : links_to(document, model, "Geometry")) {
                read_geometry(read, whole, model, link.source);
            }
        });
    }
    return std::move(read.parts);
}
