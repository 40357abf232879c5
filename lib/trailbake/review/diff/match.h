#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/review/diff/nearest.h"

namespace trailbake {

/// One thing from each of the two files.
template <class Value>
using Both = std::array<Value, 2>;

/// Two spots that stand for the same point of an effect, at every time.
using Match = Both<Spot>;

/// Two meshes with triangles, as they are played at one time.
struct PosedPair {
    Both<const Mesh*> meshes{};
    Both<std::vector<Vec3>> positions;
};

/// The diagonal of the box around the larger mesh; never 0.
double pair_size(const PosedPair& pair);

/// Each vertex with itself, for two meshes with the triangles of `mesh`.
std::vector<Match> match_by_index(const Mesh& mesh);

// The next two also match the centre of any triangle that the other mesh lacks: a hole or a cut.

/// Each vertex of either mesh with the spot of the other that has its UV: the same age and place
/// on the blade, or the same length along the rope. Position decides where a UV repeats.
std::vector<Match> match_by_uv(const PosedPair& pair);

/// Each vertex of either mesh with the nearest spot of the other. UV decides between layers.
std::vector<Match> match_by_place(const PosedPair& pair);

/// Around the UVs of every vertex but those of a bounds triangle.
Eigen::AlignedBox2d uv_range(const Mesh& mesh);

} // namespace trailbake
