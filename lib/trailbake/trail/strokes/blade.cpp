#include "trailbake/core/hot.h"
#include "trailbake/trail/strokes/strokes.h"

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

/// A strip's directions in its bone's space. Both have length 1.
struct StripAxes {
    Vec3 across; ///< From edge to edge.
    Vec3 side;   ///< Of a cross's second strip.
};

/// Axes that lie across the travel of a `point` of the motion's first bone. They are the bone's
/// own, the least travelled first, if that keeps the strip open; otherwise they turn with the path.
std::function<StripAxes(double)> axes_across_travel(const Motion& motion, const Vec3& point,
                                                    double width) {
    const std::array<int, 3> order = axes_by_travel(motion, point);
    const StripAxes own{Vec3::Unit(order[0]), Vec3::Unit(order[1])};
    std::vector<Waypoint> path = trace_path(motion, point, width / 8);
    if (stays_open(path, own.across)) {
        return [own](double) { return StripAxes(own); };
    }
    steer(path, own.across, motion.loop);

    std::vector<StripAxes> axes;
    Vec3 side = own.side;
    for (const Waypoint& waypoint : path) {
        const Vec3 normal = waypoint.bone.conjugate() * waypoint.step.cross(waypoint.across);
        side = normal.dot(side) < 0 ? Vec3(-normal) : normal;
        axes.push_back({waypoint.bone.conjugate() * waypoint.across, side.normalized()});
    }
    const double period = motion.loop ? motion.duration : 0;
    if (motion.loop) {
        axes.back() = axes.front();
    }
    return [times = mapped(path, &Waypoint::time), axes, period](double time) {
        const KeyPosition key =
            locate(times, period > 0 ? time - period * std::floor(time / period) : time);
        const StripAxes& from = axes[key.index];
        const StripAxes& to = axes[key.next];
        const Quat turn =
            slerp(Quat::Identity(), rotation_between(from.across, to.across), key.fraction);
        const Vec3 across = turn * from.across;
        return StripAxes{across, square_to(across, mix(from.side, to.side, key.fraction))};
    };
}

/// The blade in its bones' own spaces. With a tip bone, `tip` is in that one's.
std::function<Blade(double)> local_blade(const Rig& rig, const Motion& motion,
                                         const std::vector<int>& bones,
                                         const BladeOptions& options) {
    const Vec3 scale = rest_scale(rig, bones.front());
    const Vec3 base = options.base.cwiseQuotient(scale);
    if (options.width) {
        return [axes = axes_across_travel(motion, base, *options.width), base, scale,
                width = *options.width](double time) {
            const StripAxes now = axes(time);
            const Vec3 half = (now.across * (width / 2)).cwiseQuotient(scale);
            return Blade{base - half, base + half, now.side};
        };
    }
    const Vec3 tip = options.height ? Vec3(options.base + Vec3::UnitY() * *options.height)
                                    : options.tip.value_or(Vec3::Zero());
    Blade blade{base, tip.cwiseQuotient(rest_scale(rig, bones.back())), Vec3::UnitX()};
    const std::vector<Affine> start = motion.at(0);
    const Vec3 along = start.back() * blade.tip - start.front() * blade.base;
    const Vec3 in_bone = start.front().linear().transpose() * along;
    blade.side = rotation_from_axes(in_bone.normalized(), Vec3::UnitX()) * Vec3::UnitX();
    return [blade](double) { return blade; };
}

TRAILBAKE_HOT Blade world_blade(const std::vector<Affine>& bones, const Blade& local,
                                const BladeOptions& options) {
    Blade blade{bones.front() * local.base, bones.back() * local.tip,
                bones.front().linear() * local.side};
    const double length = length_of(blade);
    if (options.up) {
        const Vec3 up = options.up->normalized();
        if (options.width) {
            blade.base = mix(blade.base, blade.tip, 0.5) - up * (length / 2);
        }
        blade.tip = blade.base + up * length;
        blade.side = up.unitOrthogonal();
    }
    blade.side = blade.side.normalized() * (length * side_share(options));
    return blade;
}

} // namespace

BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                              int space) {
    const BladeOptions& options = setup.blade;
    const std::vector<int>& bones = setup.bones;
    BladeMotion blade{make_motion(rig, clip, bones, space), bones.front()};
    if (setup.flight) {
        blade.motion.at = [at = blade.motion.at, velocity = *setup.flight](double time) {
            std::vector<Affine> pose = at(time);
            for (Affine& bone : pose) {
                bone.pretranslate(velocity * time);
            }
            return pose;
        };
    }
    blade.at = [pose = blade.motion.at, local = local_blade(rig, blade.motion, bones, options),
                options](double time) { return world_blade(pose(time), local(time), options); };
    return blade;
}

BladeMotion make_point_motion(const Rig& rig, const Clip& clip, int bone, int space) {
    BladeMotion point{make_motion(rig, clip, {bone}, space), bone};
    point.at = [pose = point.motion.at](double time) {
        const Vec3 origin = pose(time).front().translation();
        return Blade{origin, origin, Vec3::Zero()};
    };
    return point;
}

} // namespace trailbake
