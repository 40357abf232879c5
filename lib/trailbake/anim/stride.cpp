#include "trailbake/anim/mixing.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/root_motion.h"

#include <numeric>

namespace trailbake {

Vec3 stride_velocity(const Rig& rig, const Clip& clip) {
    constexpr int steps = 96;
    const std::vector<int> nodes = filtered(
        every_node(rig), [&](int node) { return !rig.nodes[node].of_effect && clip.track(node); });
    if (nodes.empty() || clip.duration == 0) {
        return Vec3::Zero();
    }
    const Motion motion = make_motion(rig, clip, nodes);
    std::vector<std::vector<Vec3>> paths(nodes.size());
    std::vector<Box> boxes(nodes.size());
    Box body;
    for (int step = 0; step <= steps; ++step) {
        const std::vector<Affine> pose = motion.at(clip.duration * step / steps);
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            body.extend(boxes[node].extend(paths[node].emplace_back(pose[node].translation())));
        }
    }
    // Feet are what comes near the floor and sweeps far. The lowest of them is the planted one.
    const auto sweep = [&](const Box& box) {
        const bool is_low = box.min().y() < body.min().y() + body.sizes().y() / 5;
        return is_low ? std::hypot(box.sizes().x(), box.sizes().z()) : 0;
    };
    const double stride = sweep(std::ranges::max(boxes, {}, sweep));
    std::vector<std::pair<double, Vec3>> planted(steps, {HUGE_VAL, Vec3::Zero()});
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        for (int step = 0; step < steps && sweep(boxes[node]) > stride / 2; ++step) {
            const Vec3& from = paths[node][step];
            const Vec3& to = paths[node][step + 1];
            if (const double lift = (from.y() + to.y()) / 2 - boxes[node].min().y();
                lift < planted[step].first) {
                planted[step] = {lift, (from - to) * steps / clip.duration};
            }
        }
    }
    // A sprinter is on the ground for a quarter of the time, and a median passes over each landing.
    std::ranges::stable_sort(planted, {}, &std::pair<double, Vec3>::first);
    planted.resize(steps / 4);
    const auto median = [&](int axis) {
        return median_of(planted, [&](const auto& each) { return each.second[axis]; });
    };
    return {median(0), 0, median(2)};
}

double root_speed(const Rig& rig, const Clip& clip, std::optional<int> root) {
    const Roots roots = find_roots(rig, clip, root);
    if (roots.empty()) {
        return 0;
    }
    const Affine above = rest_matrix(rig, rig.nodes[roots.begin()->first].parent);
    return (above.linear() * roots.begin()->second.advance).norm() / clip.duration;
}

bool stays_in_place(const Rig& rig, const Clip& clip, std::optional<int> root) {
    const Vec3 stride = stride_velocity(rig, in_place(clip, find_roots(rig, clip, root)));
    return root_speed(rig, clip, root) <= stride.norm() / 4;
}

} // namespace trailbake
