#include "trailbake/anim/body.h"

namespace trailbake {

std::optional<Body> find_body(const Rig& rig, int bone) {
    constexpr double shortest_leg = 0.2; // Of the reach.
    constexpr double foot_height = 0.25; // Of the leg.
    const std::vector<Affine> rest = rest_pose(rig);
    const auto height = [&](int node) { return rest[node].translation().y(); };

    // Going up from the bone, the last node with a leg is the hips: the chest has only an arm that
    // hangs, and a root on the ground has nothing below it.
    std::optional<Body> body;
    double reach = 0;
    for (int limb = bone; rig.nodes[limb].parent != no_node; limb = rig.nodes[limb].parent) {
        const int hips = rig.nodes[limb].parent;
        reach += distance(rest[limb].translation(), rest[hips].translation());
        std::vector<int> others;
        double ground = height(hips);
        // A node's descendants follow it directly.
        for (int node = hips + 1; node < std::ssize(rig.nodes) && rig.nodes[node].parent >= hips;
             ++node) {
            // A leg has a knee, which a marker on the floor has not.
            if (rig.nodes[node].parent != hips && !is_within(rig, node, limb)) {
                others.push_back(node);
                ground = std::min(ground, height(node));
            }
        }
        const double leg = height(hips) - ground;
        if (leg > shortest_leg * reach) {
            std::erase_if(others,
                          [&](int node) { return height(node) > ground + foot_height * leg; });
            body = Body{hips, std::move(others), reach};
        }
    }
    return body;
}

} // namespace trailbake
