#include "trailbake/trail/strokes/strokes.h"

#include <Eigen/Eigenvalues>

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
    const auto legs = std::span(path).first(path.size() - 1);
    const double whole = sum_of(legs, [](const Waypoint& leg) { return leg.step.norm(); });
    const double closed = sum_of(legs, [&](const Waypoint& leg) {
        return std::abs(dot(leg.step.normalized(), leg.bone * axis)) > edge_on ? leg.step.norm()
                                                                               : 0;
    });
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
    const double angle = std::atan2(dot(travel, from.cross(wanted)), dot(from, wanted));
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
        if (std::abs(dot(before, after)) < edge_on) {
            const Vec3 both = before.cross(after).normalized();
            roll_toward(path, corner, index, dot(both, across) < 0 ? Vec3(-both) : both);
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

/// A blade that lies across the travel of its middle, `point`, in the space of the motion's first
/// bone, whose units are `scale` metres. Its axes are the bone's own, the least travelled first, if
/// that keeps the strip open; otherwise they turn with the path.
std::function<Blade(double)> blade_across_travel(const Motion& motion, const Vec3& point,
                                                 const Vec3& scale, double width) {
    const auto blade_along = [point, scale, width](const Vec3& across, const Vec3& side) {
        const Vec3 half = (across * (width / 2)).cwiseQuotient(scale);
        return Blade{point - half, point + half, side};
    };
    const std::array<int, 3> order = axes_by_travel(motion, point);
    const Vec3 least = Vec3::Unit(order[0]);
    Vec3 side = Vec3::Unit(order[1]);
    std::vector<Waypoint> path = trace_path(motion, point, width / 8);
    if (stays_open(path, least)) {
        return [blade = blade_along(least, side)](double) { return blade; };
    }
    steer(path, least, motion.loop);

    std::vector<Vec3> acrosses;
    std::vector<Vec3> sides;
    for (const Waypoint& waypoint : path) {
        const Vec3 normal = waypoint.bone.conjugate() * waypoint.step.cross(waypoint.across);
        side = dot(normal, side) < 0 ? Vec3(-normal) : normal;
        acrosses.push_back(waypoint.bone.conjugate() * waypoint.across);
        sides.push_back(side.normalized());
    }
    const double period = motion.loop ? motion.duration : 0;
    if (motion.loop) {
        acrosses.back() = acrosses.front();
        sides.back() = sides.front();
    }
    return [=, times = mapped(path, &Waypoint::time)](double time) {
        const KeyPosition key =
            locate(times, period > 0 ? time - period * std::floor(time / period) : time);
        const Quat whole = rotation_between(acrosses[key.index], acrosses[key.next]);
        const Vec3 across = slerp(Quat::Identity(), whole, key.fraction) * acrosses[key.index];
        const Vec3 hint = mix(sides[key.index], sides[key.next], key.fraction);
        return blade_along(across, square_to(across, hint));
    };
}

/// The blade in its bones' own spaces. With a tip bone, `tip` is in that one's.
std::function<Blade(double)> local_blade(const Rig& rig, const Motion& motion,
                                         const TrailSetup& setup) {
    const BladeOptions& options = setup.blade;
    const Vec3 scale = rest_scale(rig, setup.bones.front());
    const Vec3 base = options.base.cwiseQuotient(scale);
    if (options.width) {
        return blade_across_travel(motion, base, scale, *options.width);
    }
    const Vec3 tip = options.height ? Vec3(options.base + Vec3::UnitY() * *options.height)
                                    : options.tip.value_or(Vec3::Zero());
    Blade blade{base, tip.cwiseQuotient(rest_scale(rig, setup.bones.back())), Vec3::UnitX()};
    const std::vector<Affine> start = motion.at(0);
    const Vec3 along = start.back() * blade.tip - start.front() * blade.base;
    blade.side = square_to(start.front().linear().transpose() * along, Vec3::UnitX());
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

/// A blade that turns rigidly about an axis.
struct Arc {
    Span span;
    Vec3 centre;
    Vec3 axis;
    Blade blade; ///< In the space that `space_at` gives.

    /// Y is the axis, and X points to where the tip is.
    Affine space_at(const Vec3& tip) const {
        return to_matrix({centre, rotation_from_axes(axis, (tip - centre).normalized())});
    }
};

/// The circle nearest to the tip's path, by least squares over its length (Kasa, 1976), and the
/// mean of the blade as seen from a point that goes round it. Empty for a path that is straight.
std::optional<Arc> fit_arc(const Stroke& stroke) {
    const BladePath& path = stroke.truth;
    const auto mean = [&]<class Value>(Value sum, const auto& term) {
        double length = 1e-12;
        for (std::size_t at = 1; at < path.size(); ++at) {
            const double step = distance(path[at - 1].value.tip, path[at].value.tip);
            sum += term(mix(path[at - 1].value, path[at].value, 0.5)) * step;
            length += step;
        }
        return Value(sum / length);
    };
    const Vec3 zero = Vec3::Zero();
    const Vec3 middle = mean(zero, [](const Blade& blade) { return blade.tip; });
    const Eigen::SelfAdjointEigenSolver<Mat3> spread(
        mean(Mat3(Mat3::Zero()), [&](const Blade& blade) {
            return Mat3((blade.tip - middle) * (blade.tip - middle).transpose());
        }));
    const Vec3& sizes = spread.eigenvalues();
    constexpr double straight = 1e-3; // An arc of 14 degrees.
    if (!(sizes[1] > straight * sizes[2])) {
        return std::nullopt;
    }
    const Mat3& axes = spread.eigenvectors();
    const Vec3 skew = mean(zero, [&](const Blade& blade) {
        const Vec3 place = axes.transpose() * (blade.tip - middle);
        return Vec3(place * place.tail<2>().squaredNorm() / 2);
    });
    Arc arc{stroke.span, middle + axes * Vec3(0, skew[1] / sizes[1], skew[2] / sizes[2]),
            axes.col(0)};
    const auto mean_of = [&](Vec3 Blade::*end) {
        return mean(zero, [&](const Blade& blade) {
            return Vec3(arc.space_at(blade.tip).inverse() * blade.*end);
        });
    };
    arc.blade = {mean_of(&Blade::base), mean_of(&Blade::tip), zero};
    return arc;
}

/// It keeps its length, and its roll.
Blade bent_toward(const Blade& blade, const Arc& arc, double share) {
    const Affine space = arc.space_at(blade.tip);
    const Vec3 tip = mix(blade.tip, space * arc.blade.tip, share);
    const Vec3 way = (tip - mix(blade.base, space * arc.blade.base, share)).normalized();
    return {tip - way * length_of(blade), tip,
            rotation_between((blade.tip - blade.base).normalized(), way) * blade.side};
}

} // namespace

BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                              int space) {
    BladeMotion blade{make_motion(rig, clip, setup.bones, space), setup.bones.front()};
    if (setup.flight) {
        blade.motion.at = [at = blade.motion.at, velocity = *setup.flight](double time) {
            std::vector<Affine> pose = at(time);
            for (Affine& bone : pose) {
                bone.pretranslate(velocity * time);
            }
            return pose;
        };
    }
    blade.at = [pose = blade.motion.at, local = local_blade(rig, blade.motion, setup),
                options = setup.blade](double time) {
        return world_blade(pose(time), local(time), options);
    };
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

BladeMotion shaped_blade(BladeMotion blade, const BladeOptions& options,
                         const std::vector<Stroke>& strokes, const std::vector<Strike>& strikes) {
    std::vector<Arc> arcs;
    for (const Stroke& stroke : strokes) {
        const auto is_its_thrust = [&](const Strike& strike) {
            return strike.thrust && strike.window == stroke.window;
        };
        const bool rounds = options.round > 0 && std::ranges::none_of(strikes, is_its_thrust);
        if (const std::optional<Arc> arc = rounds ? fit_arc(stroke) : std::nullopt) {
            arcs.push_back(*arc);
        }
    }
    blade.at = [arcs, options, at = blade.at](double time) {
        Blade now = at(time);
        const auto arc = std::ranges::lower_bound(arcs, time - step_margin / 2, {},
                                                  [](const Arc& each) { return each.span.to; });
        if (arc != arcs.end() && arc->span.from < time + step_margin / 2) {
            now = bent_toward(now, *arc, options.round);
        }
        const Vec3 fixed = mix(now.base, now.tip, options.width ? 0.5 : 0);
        return Blade{mix(fixed, now.base, options.reach), mix(fixed, now.tip, options.reach),
                     now.side * options.reach};
    };
    return blade;
}

} // namespace trailbake
