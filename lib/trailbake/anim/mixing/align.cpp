#include "trailbake/anim/mixing.h"
#include "trailbake/core/fail.h"

#include <numeric>

namespace trailbake {
namespace {

/// Several for each frame of a usual cycle. A multiple of 2, 3, 4 and 5, as usual offsets are.
constexpr std::size_t cycle_samples = 240;

/// Metres. A smaller swing is noise, and has no phase.
constexpr double least_swing = 1e-4;

/// The bone's places over one cycle, about their mean.
std::vector<Vec3> swing_of(const Rig& rig, const Clip& clip, int bone) {
    check_clip_length(clip);
    const Motion motion = make_motion(rig, clip, {bone});
    std::vector<Vec3> places(cycle_samples);
    Vec3 mean = Vec3::Zero();
    for (std::size_t index = 0; index < cycle_samples; ++index) {
        const double time = clip.duration * static_cast<double>(index) / cycle_samples;
        places[index] = motion.at(time).front().translation();
        mean += places[index] / double{cycle_samples};
    }
    places = mapped(places, [&](const Vec3& place) -> Vec3 { return place - mean; });
    if (largest_of(places, &Vec3::norm) < least_swing) {
        fail("'{}' does not swing in '{}'. Name a bone that does, such as a foot",
             rig.nodes[bone].name, clip.name);
    }
    return places;
}

/// Where a cyclic series is greatest, in cycles: the top of a parabola through three samples.
double peak_of(const std::vector<double>& series) {
    const auto best = static_cast<std::size_t>(std::ranges::max_element(series) - series.begin());
    const double before = series[(best + cycle_samples - 1) % cycle_samples];
    const double after = series[(best + 1) % cycle_samples];
    const double bend = 2 * series[best] - before - after;
    const double between = bend > 0 ? (after - before) / (2 * bend) : 0;
    return (static_cast<double>(best) + between) / cycle_samples;
}

/// The offset at which two swings are most alike as a whole.
double best_match(const std::vector<Vec3>& first, const std::vector<Vec3>& second) {
    std::vector<double> likeness(cycle_samples);
    for (std::size_t shift = 0; shift < cycle_samples; ++shift) {
        for (std::size_t index = 0; index < cycle_samples; ++index) {
            likeness[shift] += first[index].dot(second[(index + shift) % cycle_samples]);
        }
    }
    return peak_of(likeness);
}

/// The phase at which a foot is furthest forward, and about to land. Forward is the way that it
/// goes while lifted. Empty if the path is too flat to be a step.
std::optional<double> foot_strike(const std::vector<Vec3>& swing) {
    // Of the area that the path encloses, against the square of its reach.
    constexpr double least_lift = 0.05;
    Vec3 forward = Vec3::Zero();
    const double reach = largest_of(swing, &Vec3::norm);
    for (std::size_t index = 0; index < cycle_samples; ++index) {
        const Vec3& from = swing[index];
        const Vec3& to = swing[(index + 1) % cycle_samples];
        forward += (to - from) * mix(from.y(), to.y(), 0.5);
    }
    if (forward.norm() < least_lift * reach * reach) {
        return std::nullopt;
    }
    return peak_of(mapped(swing, [&](const Vec3& place) { return place.dot(forward); }));
}

} // namespace

double find_phase_offset(const Rig& rig, const Clip& first, const Clip& second, int bone) {
    const std::vector<Vec3> reference = swing_of(rig, first, bone);
    const std::vector<Vec3> shifted = swing_of(rig, second, bone);
    double offset = best_match(reference, shifted);

    // Strikes that are further than this from the match are not the same event.
    constexpr double same_event = 0.25;
    const std::optional<double> first_strike = foot_strike(reference);
    const std::optional<double> second_strike = foot_strike(shifted);
    if (first_strike && second_strike) {
        const double change = std::remainder(*second_strike - *first_strike - offset, 1);
        offset += std::abs(change) < same_event ? change : 0;
    }
    // Rounded, so that --phase-offset can repeat it and clips that are in step get exactly 0.
    constexpr double parts = 1e4;
    return std::fmod(std::round(offset * parts) + parts, parts) / parts;
}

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
