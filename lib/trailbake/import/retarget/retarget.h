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
NodeMatch match_nodes(const Rig& rig, const Rig& source, const BonePairs& given);

/// The nearest ancestor of a rig's node that has a match, or no_node.
int matched_ancestor(const Rig& rig, const NodeMatch& match, int node);

/// The clips of `source`, moving the nodes of `scene` that have the same names or are `given`. What
/// a clip does not key stays as the rig has it. With `fit_size`, see find_frame_changes. Throws if
/// no moving bone matches. A track throws if its own match is in doubt.
std::vector<Clip> retarget_clips(const Scene& scene, const Scene& source, bool fit_size,
                                 const BonePairs& given = {});

/// For each of the clip files `sources`, the pairs that a CSV or JSON file names. A row serves
/// each file that has its bone, and at least one must. Errors give the file and line.
std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources);

constexpr std::string_view other_proportions_advice =
    "trailbake does not adapt motion to other proportions, since your engine's result would "
    "differ: retarget the clip in the engine or an animation tool, and export it on this rig";

/// How two files write the same node differently: the rig's world matrix is the clip file's, times
/// this turn and scale.
struct FrameChange {
    Quat turn = Quat::Identity();
    double scale = 1;
};

struct FrameChanges {
    std::vector<FrameChange> nodes; ///< For each node of the rig.
    double size = 1;                ///< The rig's metres for each of the clip file's.
};

/// For a file that states no up axis: makes it +Z if that gives the rig's rest pose, as it does
/// for Blender's BVH.
void stand_like_rig(const Scene& rig, Scene& source, const NodeMatch& match);

/// A clip file's rest pose is often just a frame of its motion, so it is no guide to the rig's
/// axes. What no pose changes is where each bone sits on its parent, and that decides.
/// With `fit_size`, the same skeleton at another size is brought to the rig's size.
/// Throws if the skeletons are too different to share clips.
FrameChanges find_frame_changes(const Scene& rig, const Scene& source, const NodeMatch& match,
                                bool fit_size);

} // namespace trailbake
