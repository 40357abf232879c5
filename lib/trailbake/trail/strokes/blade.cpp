#include "trailbake/trail/strokes/blade.h"

#include "trailbake/core/hot.h"

namespace trailbake {
namespace {

/// Metres. Nothing shorter can be seen.
constexpr double shortest_blade = 1e-5;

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

Vec3 point_on(const Blade& blade, const Vec3& place) {
    if (blade.streak == 0) {
        return point_in_plane(blade, place.head<2>());
    }
    const double length = length_of(blade);
    return to_matrix({blade.base,
                      rotation_from_axes(blade.tip - blade.base, blade.side.normalized()),
                      Vec3(length * blade.streak, length, length * blade.streak)}) *
           place;
}

Blade narrowed(const Blade& blade, double width, double pivot) {
    const Vec3 point = mix(blade.base, blade.tip, pivot);
    return {mix(point, blade.base, width), mix(point, blade.tip, width), blade.side * width,
            blade.streak};
}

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

bool has_length(const BladeMotion& blade) {
    return std::ranges::any_of(blade.motion.corners, [&](double time) {
        return length_of(blade.at(time)) >= shortest_blade;
    });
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
