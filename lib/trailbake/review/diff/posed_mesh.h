#pragma once

#include "trailbake/mesh/mesh.h"

#include <functional>

namespace trailbake {

/// A point of a mesh, as a mix of the corners of one triangle.
struct Spot {
    Triangle corners{};
    Vec3 weights = Vec3::UnitX();
};

template <class Value>
Value value_at(const std::vector<Value>& values, const Spot& spot) {
    return values[spot.corners[0]] * spot.weights[0] + values[spot.corners[1]] * spot.weights[1] +
           values[spot.corners[2]] * spot.weights[2];
}

/// A mesh at one time, ready to be searched. Triangles that are near in a sweep's order are near in
/// space, so boxes around runs of them make a tree with no sorting.
struct PosedMesh {
    const Mesh* mesh = nullptr;
    std::vector<Triangle> triangles; ///< At least one, in the order of their vertices.
    bool playing = false;    ///< Whether a clip poses it, and so may hide parts by collapsing them.
    bool centres = false;    ///< Whether the centres of triangles are compared, besides vertices.
    std::vector<bool> faint; ///< For each vertex, whether it is too transparent to count.
    std::vector<Vec3> positions;
    /// A box for each triangle, then for each two of those, and so on up to one.
    std::vector<std::vector<Box>> levels;
};

/// `mesh` must outlive the result, which starts in the mesh's own pose.
PosedMesh make_posed_mesh(const Mesh& mesh);
void set_pose(PosedMesh& posed, std::vector<Vec3> positions);

/// Each vertex that can be seen, as the first corner of one of its triangles; and any centres.
std::vector<Spot> shown_spots(const PosedMesh& posed);

// Searches work outward from the triangle `hint`, and leave it at the one that they found. So a run
// of neighbouring points costs little each, and stays on its own lap of a path that repeats.

/// The distance from `point` to the mesh, which is exact only if it is more than `enough`.
double distance_to(const PosedMesh& posed, const Vec3& point, double enough, std::size_t& hint);

/// Whether the nearest spot of any triangle is within `radius` of `point`, and is accepted.
bool any_within(const PosedMesh& posed, const Vec3& point, double radius, std::size_t& hint,
                const std::function<bool(const Spot&)>& accept);

} // namespace trailbake
