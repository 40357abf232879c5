#pragma once

#include "trailbake/core/math.h"

#include <array>
#include <cstdint>

namespace trailbake {

/// One point of the cross-section, the same in every ring.
struct Column {
    double v = 0;
    bool joined = true; ///< To the column before it. A cross is two runs of joined columns.
};

struct Ring {
    std::vector<Vec3> points; ///< One for each column.
    double u = 0;
    double birth = 0;               ///< Seconds.
    Vec4 color = Vec4::Ones();      ///< Linear.
    bool joined = true;             ///< To the ring before it.
    std::vector<Vec3> normals;      ///< One for each column, or none for an unlit mesh.
    Vec3 direction = Vec3::UnitX(); ///< Of rising u, which gives the tangents.
    double along = 0;               ///< Metres from the first ring.
    std::vector<double> opacities;  ///< One for each column, or none. They multiply `color`.
};

/// A trail sweeps a blade through time, and a rope sweeps a profile along its length. After this
/// type nothing knows which it was.
struct Sweep {
    std::vector<Column> columns;
    std::vector<Ring> rings;
    bool timed = false; ///< Whether births mean anything.
};

/// The joints that move a vertex. Weights are not negative, and sum to 1.
struct Influence {
    std::array<std::uint16_t, 4> joints{};
    Vec4 weights = Vec4::UnitX();
};

/// Indexed triangles. Each attribute is empty or has one item for each vertex.
struct Mesh {
    std::vector<Vec3> positions;
    std::vector<Vec2> uvs;
    std::vector<Vec3> normals;
    std::vector<Vec4> tangents;
    std::vector<Vec4> colors; ///< Linear.
    std::vector<double> births;
    std::vector<Influence> influences;
    std::vector<std::uint32_t> indices;
};

/// Vertex `ring * columns + column` is that point of the sweep. A triangle faces the way of
/// (next ring) x (next column), and one with no area is left out.
Mesh build_mesh(const Sweep& sweep);

/// Adds `added`. If that has colours, a mesh with none turns white.
void append_mesh(Mesh& mesh, const Mesh& added);

/// Throws past the limit on output vertices. Call it before taking the memory.
void check_vertex_count(double count);

Box bounds_of(const std::vector<Vec3>& points);

using Triangle = std::array<std::uint32_t, 3>;

/// Calls `visit(corners)` for each triangle.
template <class Visit>
void for_triangles(const Mesh& mesh, const Visit& visit) {
    for (std::size_t first = 0; first + 2 < mesh.indices.size(); first += 3) {
        visit(Triangle{mesh.indices[first], mesh.indices[first + 1], mesh.indices[first + 2]});
    }
}

/// The triangle's normal, with a length of twice its area.
inline Vec3 area_normal(const std::vector<Vec3>& positions, const Triangle& corners) {
    const Vec3& first = positions[corners[0]];
    return (positions[corners[1]] - first).cross(positions[corners[2]] - first);
}

inline std::vector<Vec3> transformed(const Affine& matrix, const std::vector<Vec3>& points) {
    return mapped(points, [&](const Vec3& point) -> Vec3 { return matrix * point; });
}

/// A matrix that mirrors leaves the triangles facing out.
Mesh transformed(const Affine& matrix, Mesh mesh);

} // namespace trailbake
