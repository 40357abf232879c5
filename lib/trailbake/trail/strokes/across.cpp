#include "trailbake/trail/strokes/blade.h"

#include <array>
#include <memory>
#include <utility>

namespace trailbake {
namespace {

/// Cosine of 30 degrees. A strip this near to its travel shows less than half of its width.
constexpr double edge_on = 0.866;
/// The share of the path on which a bone's own axis may be edge on.
constexpr double most_edge_on = 0.05;

/// A point of the path, with the direction in which the path leaves it.
struct Waypoint {
    double time = 0;
    Quat bone = Quat::Identity();
    Vec3 step = Vec3::Zero(); ///< To the next. The last has the one before it.
    Vec3 across = Vec3::Zero();
};

/// Frames that are at least `spacing` apart, since a smaller step's direction is noise.
std::vector<Waypoint> trace_path(const Motion& motion, const Vec3& point, double spacing) {
    std::vector<double> times = time_grid({0, motion.duration}, motion.frame_rate);
    merge_times(times, motion.corners);
    std::vector<Waypoint> path;
    Vec3 last = Vec3::Zero();
    for (const double time : times) {
        const Affine bone = motion.at(time).front();
        const Vec3 step = bone * point - last;
        if (path.empty() || step.norm() > spacing) {
            if (!path.empty()) {
                path.back().step = step;
            }
            path.push_back({time, to_transform(bone).rotation, step});
            last = bone * point;
        }
    }
    return path;
}

/// The bone's axes, from the one that it travels along least to the one that it travels along most.
std::array<int, 3> axes_by_travel(const Motion& motion, const Vec3& point) {
    Vec3 travel = Vec3::Zero();
    Vec3 previous = motion.at(0).front() * point;
    for (const double time : time_grid({0, motion.duration}, motion.frame_rate)) {
        const Affine bone = motion.at(time).front();
        const Vec3 step = bone * point - std::exchange(previous, bone * point);
        travel += (bone.linear().transpose() * step).cwiseAbs();
    }
    std::array axes{1, 0, 2};
    std::ranges::stable_sort(axes, {}, [&](int axis) { return travel[axis]; });
    return axes;
}

bool stays_open(const std::vector<Waypoint>& path, const Vec3& axis) {
    double whole = 0;
    double closed = 0;
    for (std::size_t index = 0; index + 1 < path.size(); ++index) {
        const Vec3& step = path[index].step;
        whole += step.norm();
        closed +=
            std::abs(step.normalized().dot(path[index].bone * axis)) > edge_on ? step.norm() : 0;
    }
    return closed <= most_edge_on * whole;
}

Vec3 square_to(const Vec3& step, const Vec3& direction) {
    return rotation_from_axes(step.normalized(), direction) * Vec3::UnitX();
}

/// Rolls the strip about its travel, evenly from waypoint `first` on, so that at `last` it lies as
/// near to `wanted` as it can.
void roll_toward(std::vector<Waypoint>& path, std::size_t first, std::size_t last,
                 const Vec3& wanted) {
    const Vec3 from = path[last].across;
    const Vec3 travel = path[last - 1].step.normalized();
    const double angle = std::atan2(travel.dot(from.cross(wanted)), from.dot(wanted));
    // The first leg has no earlier one to agree with, and takes the whole roll at once.
    for (std::size_t index = first == 0 ? 0 : first + 1; index <= last; ++index) {
        const double share =
            first == 0 ? 1 : static_cast<double>(index - first) / static_cast<double>(last - first);
        const Vec3 axis = path[index == last ? last - 1 : index].step.normalized();
        path[index].across = Eigen::AngleAxisd(angle * share, axis) * path[index].across;
    }
}

/// Carries the strip along the path without twist. At a corner only one direction lies across both
/// legs, so the strip rolls into that on the leg before.
void steer(std::vector<Waypoint>& path, const Vec3& axis, bool loop) {
    path.front().across = square_to(path.front().step, path.front().bone * axis);
    std::size_t corner = 0;
    for (std::size_t index = 1; index < path.size(); ++index) {
        const Vec3 before = path[index - 1].step.normalized();
        const Vec3 after = path[index].step.normalized();
        Vec3& across = path[index].across;
        across = square_to(before, path[index - 1].across);
        if (std::abs(before.dot(after)) < edge_on) {
            const Vec3 both = before.cross(after).normalized();
            roll_toward(path, corner, index, both.dot(across) < 0 ? Vec3(-both) : both);
            corner = index;
        }
    }
    if (loop) {
        const Vec3 start = path.back().bone * (path.front().bone.conjugate() * path.front().across);
        if (path.size() > 2) {
            roll_toward(path, std::max<std::size_t>(corner, 1), path.size() - 1, start);
        }
        path.back().across = start;
    }
}

} // namespace

std::function<StripAxes(double)> axes_across_travel(const Motion& motion, const Vec3& point,
                                                    double width) {
    const std::array<int, 3> order = axes_by_travel(motion, point);
    const StripAxes own{Vec3::Unit(order[0]), Vec3::Unit(order[1])};
    std::vector<Waypoint> path = trace_path(motion, point, width / 8);
    if (stays_open(path, own.across)) {
        return [own](double) { return StripAxes(own); };
    }
    steer(path, own.across, motion.loop);

    struct Keys {
        std::vector<double> times;
        std::vector<StripAxes> axes;
    };
    const auto keys = std::make_shared<Keys>();
    Vec3 side = own.side;
    for (const Waypoint& waypoint : path) {
        const Vec3 normal = waypoint.bone.conjugate() * waypoint.step.cross(waypoint.across);
        side = normal.dot(side) < 0 ? Vec3(-normal) : normal;
        keys->times.push_back(waypoint.time);
        keys->axes.push_back({waypoint.bone.conjugate() * waypoint.across, side.normalized()});
    }
    const double period = motion.loop ? motion.duration : 0;
    if (motion.loop) {
        keys->axes.back() = keys->axes.front();
    }
    return [keys, period](double time) {
        const KeyPosition key =
            locate(keys->times, period > 0 ? time - period * std::floor(time / period) : time);
        const StripAxes& from = keys->axes[key.index];
        const StripAxes& to = keys->axes[key.next];
        const Quat turn =
            slerp(Quat::Identity(), rotation_between(from.across, to.across), key.fraction);
        const Vec3 across = turn * from.across;
        return StripAxes{across, square_to(across, mix(from.side, to.side, key.fraction))};
    };
}

} // namespace trailbake
