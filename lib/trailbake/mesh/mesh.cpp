#include "trailbake/mesh/mesh.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

void add_triangle(Mesh& mesh, std::uint32_t first, std::uint32_t second, std::uint32_t third) {
    const Vec3 side = mesh.positions[second] - mesh.positions[first];
    const Vec3 other = mesh.positions[third] - mesh.positions[first];
    // A triangle less high than this share of its length can be flat once it is written as floats.
    constexpr double sliver = 1e-6;
    const double longest = std::max(side.squaredNorm(), other.squaredNorm());
    if (side.cross(other).norm() > sliver * longest) {
        append(mesh.indices, {first, second, third});
    }
}

Vec4 tangent_at(const Vec3& normal, const Vec3& direction, bool v_rises) {
    const Vec3 tangent = rotation_from_axes(normal, direction) * Vec3::UnitX();
    // glTF's bitangent points toward falling v, and normal x tangent toward the next column.
    return {tangent.x(), tangent.y(), tangent.z(), v_rises ? -1.0 : 1.0};
}

} // namespace

void check_vertex_count(double count) {
    if (!(count <= limits::vertices)) {
        fail("{:.0f} vertices is past the limit of {}. Raise --tolerance, or bake less at once",
             count, limits::vertices);
    }
}

Mesh build_mesh(const Sweep& sweep) {
    check_vertex_count(static_cast<double>(sweep.rings.size() * sweep.columns.size()));
    const bool colored = std::ranges::any_of(sweep.rings, [](const Ring& ring) {
        return ring.color != Vec4::Ones() || !ring.opacities.empty();
    });
    const auto columns = static_cast<std::uint32_t>(sweep.columns.size());
    const bool v_rises = sweep.columns.front().v < sweep.columns.back().v;
    Mesh mesh;
    for (const Ring& ring : sweep.rings) {
        for (std::uint32_t column = 0; column < columns; ++column) {
            const auto vertex = static_cast<std::uint32_t>(mesh.positions.size());
            mesh.positions.push_back(ring.points[column]);
            mesh.uvs.emplace_back(ring.u, sweep.columns[column].v);
            if (sweep.timed) {
                mesh.births.push_back(ring.birth);
            }
            if (colored) {
                mesh.colors.push_back(ring.color);
                mesh.colors.back().w() *= ring.opacities.empty() ? 1 : ring.opacities[column];
            }
            if (!ring.normals.empty()) {
                mesh.normals.push_back(ring.normals[column]);
                mesh.tangents.push_back(tangent_at(ring.normals[column], ring.direction, v_rises));
            }
            if (vertex >= columns && ring.joined && column > 0 && sweep.columns[column].joined) {
                const std::uint32_t opposite = vertex - columns - 1;
                add_triangle(mesh, opposite, vertex - 1, vertex);
                add_triangle(mesh, opposite, vertex, opposite + 1);
            }
        }
    }
    return mesh;
}

void append_mesh(Mesh& mesh, const Mesh& added) {
    check_vertex_count(static_cast<double>(mesh.positions.size() + added.positions.size()));
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    if (!added.colors.empty()) {
        mesh.colors.resize(first, Vec4::Ones());
    }
    append(mesh.positions, added.positions);
    append(mesh.uvs, added.uvs);
    append(mesh.normals, added.normals);
    append(mesh.tangents, added.tangents);
    append(mesh.colors, added.colors);
    append(mesh.indices, mapped(added.indices, [&](std::uint32_t index) { return first + index; }));
}

Box bounds_of(const std::vector<Vec3>& points) {
    Box box;
    for (const Vec3& point : points) {
        box.extend(point);
    }
    return box;
}

Mesh transformed(const Affine& matrix, Mesh mesh) {
    const Mat3 for_normals = matrix.linear().inverse().transpose();
    const bool mirrors = matrix.linear().determinant() < 0;
    mesh.positions = transformed(matrix, mesh.positions);
    for (Vec3& normal : mesh.normals) {
        normal = (for_normals * normal).normalized();
    }
    for (Vec4& tangent : mesh.tangents) {
        tangent.head<3>() = (matrix.linear() * tangent.head<3>()).normalized();
        tangent.w() *= mirrors ? -1 : 1;
    }
    for (std::size_t first = 0; mirrors && first < mesh.indices.size(); first += 3) {
        std::swap(mesh.indices[first + 1], mesh.indices[first + 2]);
    }
    return mesh;
}

} // namespace trailbake
