#pragma once

#include "trailbake/mesh/sweep.h"

#include <array>
#include <cstdint>

namespace trailbake {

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

/// A matrix that mirrors leaves the triangles facing out.
Mesh transformed(const Affine& matrix, Mesh mesh);

} // namespace trailbake
