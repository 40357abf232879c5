#include "trailbake/trail/blade.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// A ribbon's side, as a share of its length: too short to count in any error.
constexpr double ribbon_side = 1e-5;

/// Metres. Nothing shorter can be seen.
constexpr double shortest_blade = 1e-5;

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
    std::stable_sort(axes.begin(), axes.end(),
                     [&](int left, int right) { return travel[left] < travel[right]; });
    return axes;
}

/// The blade in its bones' own spaces. With a tip bone, `tip` is in that one's.
Blade local_blade(const Rig& rig, const Motion& motion, const std::vector<int>& bones,
                  const BladeOptions& options) {
    Blade blade{options.base, options.tip.value_or(Vec3::Zero()), Vec3::UnitX()};
    const Vec3 scale = rest_scale(rig, bones.front());
    if (options.height) {
        blade.tip = blade.base + Vec3::UnitY() * *options.height;
    } else if (options.width) {
        const std::array<int, 3> axes = axes_by_travel(motion, options.base.cwiseQuotient(scale));
        const Vec3 half = Vec3::Unit(axes[0]) * (*options.width / 2);
        blade = {options.base - half, options.base + half, Vec3::Unit(axes[1])};
    }
    blade.base = blade.base.cwiseQuotient(scale);
    blade.tip = blade.tip.cwiseQuotient(rest_scale(rig, bones.back()));
    if (!options.width) {
        const std::vector<Affine> start = motion.at(0);
        const Vec3 along = start.back() * blade.tip - start.front() * blade.base;
        const Vec3 in_bone = start.front().linear().transpose() * along;
        blade.side = rotation_from_axes(in_bone.normalized(), Vec3::UnitX()) * Vec3::UnitX();
    }
    return blade;
}

Blade world_blade(const std::vector<Affine>& bones, const Blade& local,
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
    const double share = options.profile == TrailProfile::cross ? 0.5 : ribbon_side;
    blade.side = blade.side.normalized() * (length * share);
    return blade;
}

} // namespace

Blade narrowed(const Blade& blade, double width, double pivot) {
    const Vec3 point = mix(blade.base, blade.tip, pivot);
    return {mix(point, blade.base, width), mix(point, blade.tip, width), blade.side * width};
}

Transform to_joint(const Blade& blade) {
    const Vec3 along = blade.tip - blade.base;
    // A scale of 0 has no inverse, which some engines take.
    constexpr double least_scale = 1e-9;
    return {blade.base, rotation_from_axes(along, blade.side.normalized()),
            Vec3::Constant(std::max(along.norm(), least_scale))};
}

BladeMotion make_blade_motion(const Rig& rig, const Clip& clip, const TrailSetup& setup,
                              int space) {
    const BladeOptions& options = setup.blade;
    const std::vector<int>& bones = setup.bones;
    BladeMotion blade{make_motion(rig, clip, bones, space), bones.front()};
    blade.at = [pose = blade.motion.at, local = local_blade(rig, blade.motion, bones, options),
                options](double time) { return world_blade(pose(time), local, options); };

    const std::vector<double>& keys = blade.motion.corners;
    if (std::all_of(keys.begin(), keys.end(),
                    [&](double time) { return length_of(blade.at(time)) < shortest_blade; })) {
        fail("the blade has no length: its base and tip are at one place. Move --tip away from "
             "--base, or give a --height, --width or another --tip-bone");
    }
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
