#pragma once

#include "trailbake/anim/rig.h"

#include <map>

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

} // namespace trailbake
