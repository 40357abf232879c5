#pragma once

#include "trailbake/review/diff.h"
#include "trailbake/review/diff/posed_mesh.h"
#include "trailbake/review/read/bone_paths.h"

// The comparisons that make up a diff. A move is returned however small, with its distance and no
// detail: `judge` holds it to the tolerance.

namespace trailbake {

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

/// Times that differ by less are rounding. Seconds.
constexpr double time_noise = 1e-5;

/// A clip that both files have; or, with no indices, their rest poses.
struct ClipPair {
    std::string name;
    Both<ClipIndex> indices;
    bool same_character = false; ///< Whether all but the effects' own nodes move alike.
};

/// The largest move in each clip, then what else differs. Both parts have triangles.
std::vector<Change> compare_parts(const Both<const PlayedFile*>& files,
                                  const Both<const Primitive*>& parts,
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

/// Adds what a game would act on to `found`, and returns the rest. `with_lines` includes the centre
/// line and edges of each rope.
std::vector<Note> compare_metadata(std::vector<Change>& found, const Both<const PlayedFile*>& files,
                                   bool with_lines);

/// Says what became of a strike, in place of how far its trail has moved.
void describe_strikes(std::vector<Change>& found, const Both<const PlayedFile*>& files);

std::vector<Change> compare_bone_paths(const Both<BonePaths>& files);

/// Counts the file `name` in `total`, and adds those of `found` that are not moves within
/// `tolerance` metres. Keeps the worst move of any size.
void judge(Comparison& total, std::vector<Change> found, const std::string& name, double tolerance);

/// Runs every comparison on two files, and judges the results under `name`.
void add_files(Comparison& total, const Both<const PlayedFile*>& files, const std::string& name,
               double tolerance);

/// "the clip is only in A".
std::string only_in(std::string_view what, bool first);
std::string note_text(const Note& note);

} // namespace trailbake
