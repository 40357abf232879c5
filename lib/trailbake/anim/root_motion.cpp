#include "trailbake/anim/edits.h"

#include <utility>

namespace trailbake {
namespace {

constexpr double half_turn = std::numbers::pi;

/// Ends that differ by less, in metres and radians, are the same pose with an exporter's noise.
constexpr double least_travel = 1e-4;
constexpr double least_turn = 1e-3;

/// A node that stays in place and ends up leaning by more than this has swung, not turned.
constexpr double most_lean = half_turn / 12;

/// Near a whole turn no arc joins the ends. Past this, a clip spins as it goes a shorter way.
constexpr double widest_arc = half_turn * 5 / 3;

Quat rotation_by(const Vec3& turn) {
    return Quat(Eigen::AngleAxisd(turn.norm(), turn.normalized())).normalized();
}

double chord_over_arc(double angle) {
    return angle == 0 ? 1 : std::sin(angle / 2) / (angle / 2);
}

/// The twist about `up` of the rotation between two poses, from -pi to pi.
double turn_between(const Quat& from, const Quat& to, const Vec3& up) {
    const Quat change = on_side_of(Quat::Identity(), to * from.conjugate());
    const double along = dot(change.vec(), up);
    // Upside down, every heading is as near as any other.
    return std::hypot(along, change.w()) < least_turn ? 0 : 2 * std::atan2(along, change.w());
}

/// The ends give the turn but for whole turns. The way between them settles those.
double turn_of(const Track& track, double duration, const Vec3& up) {
    constexpr int pieces = 32;
    const Quat start = track.at(0).rotation;
    Quat previous = start;
    double followed = 0;
    for (int piece = 1; piece <= pieces; ++piece) {
        const Quat next = track.at(duration * piece / pieces).rotation;
        followed += turn_between(std::exchange(previous, next), next, up);
    }
    const double shortest = turn_between(start, previous, up);
    const double turn = followed + std::remainder(shortest - followed, 2 * half_turn);
    return std::abs(turn) < widest_arc ? turn : shortest;
}

/// How a node's last pose differs from its first.
struct EndChange {
    Travel travel;
    bool travels = false;
    bool turns = false;
};

/// `parent` takes directions from the node's parent to the world.
EndChange end_change(const Track& track, double duration, const Mat3& parent, RootAxes axes) {
    const Vec3 up = parent.row(1).normalized();
    const Transform first = track.at(0);
    const Transform last = track.at(duration);
    const auto level = [&](const Vec3& vector) -> Vec3 { return vector - up * dot(vector, up); };
    const double angle = turn_of(track, duration, up);
    const Vec3 turn = up * angle;
    const Vec3 chord = level(last.translation - rotation_by(turn) * first.translation);
    const double lean = last.rotation.angularDistance(rotation_by(turn) * first.rotation);
    const Vec3 moved = last.translation - first.translation;
    const Vec3 rise = up * (axes == RootAxes::xyz ? dot(moved, up) : 0);
    return {{turn, rotation_by(-turn / 2) * chord / chord_over_arc(angle), rise},
            (parent * (level(moved) + rise)).norm() > least_travel,
            std::abs(angle) > least_turn && lean < most_lean};
}

bool ever_moves(const Track& track, const Mat3& parent) {
    const Transform first = track.at(0);
    return std::ranges::any_of(track.corners, [&](double time) {
        const Transform pose = track.at(time);
        return (parent * (pose.translation - first.translation)).norm() > least_travel ||
               pose.rotation.angularDistance(first.rotation) > least_turn;
    });
}

/// What lies below a node.
struct Family {
    int size = 1;
    int children = 0;
    int largest = 0;     ///< The size of the largest family among its children.
    int trunk = no_node; ///< The child that has it, if only one does.
};

/// Indexed by node + 1, so that the first entry is the parent of the top nodes.
std::vector<Family> families_of(const Rig& rig) {
    std::vector<Family> families(rig.nodes.size() + 1);
    for (std::size_t index = rig.nodes.size(); index > 0; --index) {
        const int size = families[index].size;
        Family& parent = families[rig.nodes[index - 1].parent + 1];
        parent.size += size;
        ++parent.children;
        if (size >= parent.largest) {
            parent.trunk = size > parent.largest ? static_cast<int>(index) - 1 : no_node;
            parent.largest = size;
        }
    }
    return families;
}

/// A limb that ends elsewhere must not be taken for a root. So the search stops at a moving node
/// that branches, and a turn on the spot counts only for the first node that moves on the trunk.
Roots highest_travellers(const Rig& rig, const Clip& clip, RootAxes axes) {
    struct Above {
        Mat3 to_world = Mat3::Identity();
        bool searched = false;
        bool still_trunk = false;
    };
    const std::vector<Family> families = families_of(rig);
    std::vector<Above> passed(families.size());
    passed.front() = {rig.to_world.linear(), true, true};
    Roots roots;
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        const int parent = rig.nodes[node].parent;
        const Above& above = passed[parent + 1];
        if (!above.searched) {
            continue;
        }
        const bool on_trunk = above.still_trunk && families[parent + 1].trunk == node;
        const Track track = track_or_rest(rig, clip, node);
        const EndChange change = track.corners.empty()
                                     ? EndChange{}
                                     : end_change(track, clip.duration, above.to_world, axes);
        if (change.travels || (change.turns && on_trunk)) {
            roots[node] = change.travel;
            continue;
        }
        const bool moves = ever_moves(track, above.to_world);
        passed[node + 1] = {above.to_world * to_matrix(track.at(0)).linear(),
                            !moves || families[node + 1].children < 2, on_trunk && !moves};
    }
    return roots;
}

/// Takes directions from a node's parent to the world, at the clip's start.
Mat3 parent_axes(const Rig& rig, const Clip& clip, int node) {
    const int parent = rig.nodes[node].parent;
    return (parent == no_node ? rig.to_world : make_motion(rig, clip, {parent}).at(0).front())
        .linear();
}

/// The top nodes that have keys at or below them; all of them if none has.
std::map<int, Transform> animated_tops(const Rig& rig, const Clip& clip) {
    std::map<int, Transform> all;
    std::map<int, Transform> animated;
    std::vector<int> tops(rig.nodes.size());
    for (int node = 0; node < static_cast<int>(rig.nodes.size()); ++node) {
        const int parent = rig.nodes[node].parent;
        const int top = tops[node] = parent == no_node ? node : tops[parent];
        all.emplace(top, rig.nodes[top].rest);
        if (!animated.contains(top) && clip.track(node)) {
            animated.emplace(top, rig.nodes[top].rest);
        }
    }
    return animated.empty() ? all : animated;
}

} // namespace

Transform to_move(const Travel& travel) {
    return {rotation_by(travel.turn / 2) * travel.advance * chord_over_arc(travel.turn.norm()) +
                travel.rise,
            rotation_by(travel.turn)};
}

Transform carried(const Transform& move, const Transform& local) {
    return {move.translation + move.rotation * local.translation, move.rotation * local.rotation,
            local.scale};
}

Roots find_roots(const Rig& rig, const Clip& clip, std::optional<int> root, RootAxes axes) {
    if (root == no_node) {
        return {};
    }
    if (!root) {
        return clip.duration > 0 ? highest_travellers(rig, clip, axes) : Roots{};
    }
    const Track track = track_or_rest(rig, clip, *root);
    if (track.corners.empty() || clip.duration == 0) {
        return {};
    }
    return {{*root, end_change(track, clip.duration, parent_axes(rig, clip, *root), axes).travel}};
}

Clip in_place(const Clip& clip, const Roots& roots) {
    return with_tracks(as_edited(clip), [roots, duration = clip.duration](Track track, int node) {
        if (!roots.contains(node)) {
            return track;
        }
        const Travel back = roots.at(node) * (-1 / duration);
        return with_poses(std::move(track), [back](const Transform& pose, double time) {
            return carried(to_move(back * time), pose);
        });
    });
}

Clip start_with(const Rig& rig, const Clip& clip, const Clip& other, int node, const Vec3& turn,
                RootAxes axes) {
    Track track = track_or_rest(rig, clip, node);
    const Vec3 own = track.at(0).translation;
    const Vec3 way = track_or_rest(rig, other, node).at(0).translation - own;
    const Vec3 up = parent_axes(rig, clip, node).row(1).normalized();
    const Vec3 start = own + way - up * (axes == RootAxes::xyz ? 0 : dot(way, up));
    const Transform move{start - rotation_by(turn) * own, rotation_by(turn)};
    if (same_pose(move, {})) {
        return clip;
    }
    track =
        with_poses(track, [move](const Transform& pose, double) { return carried(move, pose); });
    Clip moved = as_edited(clip);
    moved.track = [others = clip.track, node, track](int wanted) {
        return wanted == node ? track : others(wanted);
    };
    return moved;
}

Clip add_travel(const Rig& rig, const Clip& clip, const Vec3& way, const Curve& speed) {
    // Where the speed changes, straight pieces this short are within 0.1 mm at 10 m/s^2.
    constexpr double rate = 120;
    Curve covered{{0, clip.duration}, {0}};
    if (!is_constant(speed) && clip.duration > 0) {
        covered.keys = time_grid({0, clip.duration}, rate);
    }
    for (std::size_t key = 1; key < covered.keys.size(); ++key) {
        const Span piece{covered.keys[key - 1], covered.keys[key]};
        covered.values.push_back(covered.values.back() +
                                 value_at(speed, mix(piece.from, piece.to, 0.5)) * piece.length());
    }
    const auto distance_at = [=, end = clip.duration](double time) {
        if (is_constant(speed) || end == 0) {
            return speed.values[0] * time;
        }
        const double cycles = std::floor(time / end);
        return cycles * covered.values.back() + value_at(covered, time - cycles * end);
    };
    Clip moving = as_edited(clip);
    moving.track = [clip, distance_at, keys = covered.keys, tops = animated_tops(rig, clip),
                    local = Vec3(rig.to_world.linear().inverse() * way)](int node) {
        std::optional<Track> track = clip.track(node);
        if (const auto top = tops.find(node); top != tops.end()) {
            track = with_poses(track.value_or(still_track(top->second)),
                               [=](const Transform& pose, double time) {
                                   return carried({local * distance_at(time)}, pose);
                               });
            merge_times(track->corners, keys);
        }
        return track;
    };
    return moving;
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
