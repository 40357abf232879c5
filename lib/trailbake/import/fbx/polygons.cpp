#include "trailbake/core/fail.h"
#include "trailbake/import/fbx/parts.h"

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
    std::vector<double> numbers;
    std::vector<std::int64_t> indices;
    std::size_t PolygonCorner::*key = nullptr; ///< Null if one value serves all.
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

Record layer_element(const Record& geometry, std::string_view type, int number) {
    Record found;
    for_each_child(geometry, [&](const Record& child) {
        if (child.name == type && number-- == 0) {
            found = child;
        }
    });
    return found;
}

LayerValues mapped_by(const Record& layer, std::size_t width) {
    const std::string_view mapping = values_of(child_of(layer, "MappingInformationType")).text(0);
    LayerValues values{.width = width};
    if (mapping == "ByPolygonVertex") {
        values.key = &PolygonCorner::corner;
    } else if (mapping == "ByPolygon") {
        values.key = &PolygonCorner::polygon;
    } else if (mapping != "AllSame") {
        values.key = &PolygonCorner::point;
    }
    return values;
}

LayerValues read_layer(const Record& layer, std::string_view array, std::string_view indices,
                       std::size_t width) {
    LayerValues values = mapped_by(layer, width);
    if (const Record numbers = child_of(layer, array); !numbers.name.empty()) {
        values.numbers = read_reals(numbers);
    }
    const bool direct = values_of(child_of(layer, "ReferenceInformationType")).text(0) == "Direct";
    if (const Record places = child_of(layer, indices); !direct && !places.name.empty()) {
        values.indices = read_integers(places);
    }
    return values;
}

LayerValues read_material_layer(const Record& layer) {
    LayerValues values = mapped_by(layer, 1);
    if (const Record places = child_of(layer, "Materials"); !places.name.empty()) {
        values.numbers = mapped(read_integers(places),
                                [](std::int64_t place) { return static_cast<double>(place); });
    }
    return values;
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
        return read_layer(layer_element(geometry, type, 0), array, array + "Index", width);
    };
    const Record second_uv = layer_element(geometry, "LayerElementUV", 1);
    const bool has_births = values_of(child_of(second_uv, "Name")).text(0) == "birth";
    return {first("LayerElementNormal", "Normals", 3),
            first("LayerElementTangent", "Tangents", 3),
            first("LayerElementBinormal", "Binormals", 3),
            read_layer(layer_element(geometry, "LayerElementColor", 0), "Colors", "ColorIndex", 4),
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
        const bool mirrored = normal.cross(tangent).dot(shading[binormal_layer].head<3>()) < 0;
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

/// Gives each corner a vertex: that of its point's first corner if they look the same, or a new
/// one.
struct CornerVertices {
    const ShadingLayers& layers;
    std::vector<std::optional<PolygonCorner>> corners; ///< For each vertex, once it has any.

    std::uint32_t vertex_of(const PolygonCorner& corner) {
        std::optional<PolygonCorner>& first = corners[corner.point];
        if (!first) {
            first = corner;
        }
        if (shading_at(layers, *first) == shading_at(layers, corner)) {
            return static_cast<std::uint32_t>(corner.point);
        }
        check_vertex_count(static_cast<double>(corners.size()));
        corners.emplace_back(corner);
        return static_cast<std::uint32_t>(corners.size() - 1);
    }
};

} // namespace

Polygons read_polygons(const Record& geometry, Detail detail) {
    const Record stored_points = child_of(geometry, "Vertices");
    const Record stored_corners = child_of(geometry, "PolygonVertexIndex");
    if (stored_points.name.empty() || stored_corners.name.empty()) {
        return {};
    }
    const std::vector<double> coordinates = read_reals(stored_points);
    const std::size_t count = coordinates.size() / 3;
    check_vertex_count(static_cast<double>(count));
    const ShadingLayers layers = read_shading_layers(detail == Detail::look ? geometry : Record());
    const LayerValues materials =
        read_material_layer(layer_element(geometry, "LayerElementMaterial", 0));

    Polygons polygons;
    CornerVertices vertices{layers, std::vector<std::optional<PolygonCorner>>(count)};
    std::vector<std::uint32_t> fan;
    PolygonCorner corner;
    for (const std::int64_t stored : read_integers(stored_corners)) {
        // The last corner of a polygon has its bits inverted.
        corner.point = static_cast<std::size_t>(stored < 0 ? ~stored : stored);
        if (corner.point >= count) {
            fail("a face has a vertex that is out of range. Export the file again");
        }
        fan.push_back(vertices.vertex_of(corner));
        if (fan.size() >= 3) {
            append(polygons.mesh.indices, {fan.front(), fan[fan.size() - 2], fan.back()});
            polygons.materials.push_back(to_integer(materials.at(corner).x()));
        }
        ++corner.corner;
        if (stored < 0) {
            ++corner.polygon;
            fan.clear();
        }
    }
    for (std::size_t vertex = 0; vertex < vertices.corners.size(); ++vertex) {
        const PolygonCorner first = vertices.corners[vertex].value_or(PolygonCorner{vertex});
        polygons.points.push_back(static_cast<std::uint32_t>(first.point));
        polygons.mesh.positions.emplace_back(&coordinates[3 * first.point]);
        append_shading(polygons.mesh, layers, shading_at(layers, first));
    }
    return polygons;
}

} // namespace trailbake::fbx
