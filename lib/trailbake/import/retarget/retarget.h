#pragma once

#include "trailbake/import/scene.h"

#include <span>

namespace trailbake {

/// Which node of a clip file stands for each node of a rig.
struct NodeMatch {
    std::vector<int> sources; ///< For each node of the rig, a node of the clip file or no_node.
    /// Nodes of the rig whose match is in doubt, with the clip file's nodes that could be meant.
    std::map<int, std::vector<int>> doubts;
};

/// For some nodes of a rig, the nodes of a clip file that the user has paired them with.
using BonePairs = std::map<int, int>;

/// After the `given` pairs, matches exact names; then without namespaces; then without case and
/// punctuation. Nodes that share a name are told apart by their parents, and by whether they hold
/// a mesh. If that leaves most unmatched, a number at the end of each name is left out.
/// Throws if no moving bone matches, or if `source` has another skeleton.
NodeMatch match_nodes(const Rig& rig, const Scene& source, const BonePairs& given);

/// Throws if the match of `node` is in doubt, and `clip` moves a node that could be meant.
void check_doubt(const Rig& rig, const Rig& source, const NodeMatch& match, const Clip& clip,
                 int node);

/// The clips of `source`, moving the nodes of `scene` that have the same names or are `given`. What
/// a clip does not key stays as the rig has it. With `fit_size`, the same skeleton at another size
/// is brought to the rig's. Throws as match_nodes does, and a track as check_doubt does.
std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given = {});

/// For each of the clip files `sources`, the pairs that a CSV or JSON file names. A row serves
/// each file that has its bone, and at least one must. Errors give the file and line.
std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources);

constexpr std::string_view other_proportions_advice =
    "trailbake does not adapt motion to other proportions, since your engine's result would "
    "differ: retarget the clip in the engine or an animation tool, and export it on this rig";

} // namespace trailbake
