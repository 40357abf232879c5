#include "trailbake/anim/rig.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// What a node passes down for the two FBX kinds of inheritance.
struct ScaleState {
    Affine unscaled;           ///< The world matrix without the node's own scale.
    Vec3 carried;              ///< Its own scale times `taken`.
    Vec3 taken = Vec3::Ones(); ///< The scale that it took from above, apart from the matrix.
};

std::vector<Affine> pose_with_scale_rules(const Skeleton& skeleton,
                                          const std::vector<Transform>& locals) {
    std::vector<Affine> world(locals.size());
    std::vector<ScaleState> states(locals.size());
    for (std::size_t slot = 0; slot < locals.size(); ++slot) {
        const Transform& local = locals[slot];
        const int parent = skeleton.parents[slot];
        ScaleState& state = states[slot];
        if (parent == no_node || skeleton.inherits[slot] == Inherit::matrix) {
            const Affine& above = parent == no_node ? skeleton.to_world : world[parent];
            state.unscaled = above * to_matrix({local.translation, local.rotation});
        } else {
            const ScaleState& above = states[parent];
            const Vec3 translation = local.translation.cwiseProduct(above.carried);
            state.unscaled = above.unscaled * to_matrix({translation, local.rotation});
            state.taken =
                skeleton.inherits[slot] == Inherit::scale_apart ? above.carried : above.taken;
        }
        state.carried = local.scale.cwiseProduct(state.taken);
        world[slot] = state.unscaled;
        world[slot].scale(state.carried);
    }
    return world;
}

std::vector<Affine> rest_pose_of(const Rig& rig, const std::vector<int>& wanted) {
    const Skeleton skeleton = make_skeleton(rig, wanted);
    return to_world_pose(skeleton,
                         mapped(skeleton.nodes, [&](int node) { return rig.nodes[node].rest; }));
}

} // namespace

Rig make_rig(std::vector<Node> nodes, const Affine& to_world) {
    if (nodes.size() > limits::nodes) {
        fail("{} nodes is past the limit of {}. Export the character alone", nodes.size(),
             limits::nodes);
    }
    const auto count = static_cast<int>(nodes.size());
    std::vector<std::vector<int>> children(nodes.size());
    std::vector<int> waiting;
    // Backwards, so that the stack yields siblings in file order.
    for (int number = count - 1; number >= 0; --number) {
        const int parent = nodes[number].parent;
        if (parent < no_node || parent >= count) {
            fail("node {} has parent {}, but there are {} nodes", number, parent, count);
        }
        (parent == no_node ? waiting : children[parent]).push_back(number);
    }

    Rig rig{{}, to_world};
    std::vector<int> indices(nodes.size(), no_node);
    while (!waiting.empty()) {
        const int number = waiting.back();
        waiting.pop_back();
        append(waiting, children[number]);
        indices[number] = static_cast<int>(rig.nodes.size());
        Node& node = rig.nodes.emplace_back(std::move(nodes[number]));
        node.number = number;
        node.parent = node.parent == no_node ? no_node : indices[node.parent];
    }
    const auto unreached = std::ranges::find(indices, no_node);
    if (unreached != indices.end()) {
        fail("the parents of node {} form a cycle. Export the file again",
             unreached - indices.begin());
    }
    return rig;
}

std::vector<int> indices_by_number(const Rig& rig) {
    std::vector<int> indices(rig.nodes.size());
    for (std::size_t index = 0; index < rig.nodes.size(); ++index) {
        indices[rig.nodes[index].number] = static_cast<int>(index);
    }
    return indices;
}

std::vector<int> every_node(const Rig& rig) {
    return tabulate(static_cast<int>(rig.nodes.size()), std::identity());
}

std::vector<int> nodes_with_meshes(const Rig& rig) {
    return filtered(every_node(rig), [&](int node) { return rig.nodes[node].has_mesh; });
}

bool is_within(const Rig& rig, int node, int ancestor) {
    while (node > ancestor) {
        node = rig.nodes[node].parent;
    }
    return node == ancestor;
}

Skeleton make_skeleton(const Rig& rig, const std::vector<int>& wanted) {
    std::vector<bool> needed(rig.nodes.size());
    Skeleton skeleton{.to_world = rig.to_world};
    for (int node : wanted) {
        for (; node != no_node && !needed[node]; node = rig.nodes[node].parent) {
            needed[node] = true;
            skeleton.nodes.push_back(node);
        }
    }
    std::ranges::sort(skeleton.nodes);
    for (const int node : skeleton.nodes) {
        const int parent = rig.nodes[node].parent;
        skeleton.parents.push_back(parent == no_node ? no_node
                                                     : static_cast<int>(slot_of(skeleton, parent)));
        skeleton.inherits.push_back(rig.nodes[node].inherit);
    }
    return skeleton;
}

std::size_t slot_of(const Skeleton& skeleton, int node) {
    return std::ranges::lower_bound(skeleton.nodes, node) - skeleton.nodes.begin();
}

TRAILBAKE_HOT std::vector<Affine> to_world_pose(const Skeleton& skeleton,
                                                const std::vector<Transform>& locals) {
    if (std::ranges::count(skeleton.inherits, Inherit::matrix) < std::ssize(locals)) {
        return pose_with_scale_rules(skeleton, locals);
    }
    std::vector<Affine> world(locals.size());
    for (std::size_t slot = 0; slot < locals.size(); ++slot) {
        const int parent = skeleton.parents[slot];
        world[slot] =
            (parent == no_node ? skeleton.to_world : world[parent]) * to_matrix(locals[slot]);
    }
    return world;
}

std::vector<Affine> rest_pose(const Rig& rig) {
    return rest_pose_of(rig, every_node(rig));
}

Affine rest_matrix(const Rig& rig, int node) {
    return node == no_node ? rig.to_world : rest_pose_of(rig, {node}).back();
}

Vec3 rest_scale(const Rig& rig, int node) {
    Vec3 scale = axis_lengths(rest_matrix(rig, node));
    // A weapon that is hidden at rest by a scale of 0 has the unit of what holds it.
    constexpr double hidden = 1e-9;
    while (scale.minCoeff() < hidden && node != no_node) {
        node = rig.nodes[node].parent;
        scale = axis_lengths(rest_matrix(rig, node));
    }
    return scale;
}

Affine space_at_rest(const Rig& rig, int node) {
    return node == no_node ? Affine::Identity()
                           : rest_matrix(rig, node).scale(rest_scale(rig, node).cwiseInverse());
}

} // namespace trailbake
