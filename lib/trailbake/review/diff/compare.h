#pragma once

#include "trailbake/review/diff.h"

// The comparisons that make up a diff. A move is returned however small: `judge` holds it to the
// tolerance.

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
    /// For each vertex, the triangle of the other mesh that was last found near it.
    std::vector<std::optional<std::size_t>> hints;
};

/// `mesh` must outlive the result, which starts in the mesh's own pose.
PosedMesh make_posed_mesh(const Mesh& mesh);

/// Each vertex that can be seen, as the first corner of one of its triangles; and any centres.
std::vector<Spot> shown_spots(const PosedMesh& posed);

// Searches work outward from the triangle `hint`, and leave it at the one that they found. So a run
// of neighbouring points costs little each, and stays on its own lap of a path that repeats.

/// The distance from `point` to the mesh, which is exact only if it is more than `enough`.
double distance_to(const PosedMesh& posed, const Vec3& point, double enough, std::size_t& hint);

/// Whether the nearest spot of any triangle is within `radius` of `point`, and is accepted.
bool any_within(const PosedMesh& posed, const Vec3& point, double radius, std::size_t& hint,
                const std::function<bool(const Spot&)>& accept);

/// One thing from each of the two files.
template <class Value>
using Both = std::array<Value, 2>;

/// Each key of either map with its value in both, which is empty where it is absent.
template <class Key, class Value>
std::map<Key, Both<Value>> joined(const Both<std::map<Key, Value>>& maps) {
    std::map<Key, Both<Value>> both;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const auto& [key, value] : maps[side]) {
            both[key][side] = value;
        }
    }
    return both;
}

using FilePair = Both<const PlayedFile*>;

/// Times that differ by less are rounding. Seconds.
constexpr double time_noise = 1e-5;

/// A clip that both files have; or, with no indices, their rest poses.
struct ClipPair {
    std::string name;
    Both<ClipIndex> indices;
    bool same_character = false; ///< Whether all but the effects' own nodes move alike.
};

/// The largest move in each clip, then what else differs. Both parts have triangles.
std::vector<Change> compare_parts(const FilePair& files, const Both<const Primitive*>& parts,
                                  const std::vector<ClipPair>& clips, double tolerance);

/// Metres: a rough width of the meshes, as the larger visible area over the longer box diagonal.
double shown_width(const Both<PosedMesh>& posed);

/// The furthest that a vertex of either mesh is from the triangles of the other.
double distance_apart(const Both<Mesh>& meshes);

/// UVs, colours, birth times and normals, vertex by vertex. The meshes have the same triangles.
std::vector<Change> compare_vertices(const Mesh& first, const Mesh& second);

/// The same for meshes with different triangles: each spot needs a like one nearby on the other. It
/// means something only if their shapes are within `tolerance` metres.
std::vector<Change> compare_spots(const Both<PosedMesh>& posed, double tolerance, bool one_sided);

std::vector<Change> compare_materials(const Surface& first, const Surface& second);

/// What a game would act on is a change, and the rest are notes. `with_lines` includes the centre
/// line and edges of each rope.
void compare_metadata(Comparison& found, const FilePair& files, bool with_lines);

/// Says what became of a strike, in place of how far its trail has moved.
void describe_strikes(std::vector<Change>& found, const FilePair& files);

/// Whether a file looks like the CSV or JSON of `sample`. It is quick, and parses nothing.
bool holds_bone_paths(std::string_view bytes, const Path& path);
std::vector<Change> compare_bone_paths(const Both<Bytes>& bytes, const Both<Path>& names);

/// Runs every comparison on two files.
Comparison compare_played(const FilePair& files, double tolerance);

/// Adds what was `found` in the file `name` to `total`, but for moves within `tolerance` metres.
/// Keeps the worst move of any size.
void judge(Comparison& total, Comparison found, const std::string& name, double tolerance);

/// "the clip is only in A".
std::string only_in(std::string_view what, bool first);
std::string note_text(const Note& note);

} // namespace trailbake
