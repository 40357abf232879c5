#include "trailbake/anim/names.h"
#include "trailbake/bake/plan.h"
#include "trailbake/import/blade.h"
#include "trailbake/import/fbx/transform.h"
#include "trailbake/import/import.h"

#include <fmt/ranges.h>

namespace trailbake {
namespace {

/// So that the printed numbers are short, and give the same bake.
Vec3 rounded(const Vec3& numbers, double steps) {
    return (numbers * steps).array().round() / steps + 0.0; // Adding 0 turns -0 into 0.
}

/// The steps in 1 that give a number this many digits, at least.
double steps_for(double number, int digits) {
    return std::pow(10.0, std::clamp(digits - 1 - std::floor(std::log10(number)), 0.0, 12.0));
}

/// About X, then Y, then Z. Z is taken out first, so that this holds where Y is a quarter turn.
Vec3 to_degrees(const Mat3& rotation) {
    const double z = std::atan2(narrow(rotation(1, 0)), narrow(rotation(0, 0)));
    const Mat3 rest = Eigen::AngleAxisd(-z, Vec3::UnitZ()) * rotation;
    return Vec3(std::atan2(narrow(-rest(1, 2)), rest(1, 1)),
                std::atan2(narrow(-rest(2, 0)), rest(0, 0)), z) /
           degree;
}

void note_odd_size(double length, const Rig& rig, int bone) {
    const Vec3 hand = rest_matrix(rig, bone).translation();
    Box body(Vec3(hand.x(), 0, hand.z()));
    for (const int node : make_skeleton(rig, {bone}).nodes) {
        body.extend(Vec3(rest_matrix(rig, node).translation()));
    }
    // From the floor to the shoulder. A cartoon's greatsword is over twice that.
    const double span = body.sizes().maxCoeff();
    if (span > 0 && (length > 3 * span || length < span / 25)) {
        note("the weapon is {:.3g} m long, and its holder's shoulder is at about {:.2f} m. For a "
             "sword's size, give --weapon-length {:.2f}",
             length, span, 0.7 * span);
    }
}

/// Sets the socket, and returns the blade in it.
BladeLine place_weapon(WeaponOptions& weapon, const BladeShape& shape, const Rig& rig, int bone) {
    if (weapon.length) {
        const double scale = *weapon.length / shape.length;
        weapon.scale = std::round(scale * steps_for(scale, 5)) / steps_for(scale, 5);
    } else if (weapon.scale == 1) {
        note_odd_size(shape.length, rig, bone);
    }
    if (weapon.grip) {
        const Affine fist = within("--grip auto", [&] { return find_grip(rig, bone); });
        weapon.rotation = rounded(to_degrees(fist.linear() * shape.grip.linear().transpose()), 10);
        weapon.offset = rounded(
            fist.translation() - socket_matrix(weapon).linear() * shape.grip.translation(), 1e4);
        note("grip: --weapon-offset {} --weapon-rotation {}{}", fmt::join(weapon.offset, ","),
             fmt::join(weapon.rotation, ","),
             weapon.scale == 1 ? "" : fmt::format(" --weapon-scale {}", weapon.scale));
    }
    weapon.length.reset();
    weapon.grip.reset();
    return {socket_matrix(weapon) * shape.line.base, socket_matrix(weapon) * shape.line.tip};
}

FoundBlade find_any_blade(BladeOptions& blade, const Scene& scene, const Vec3& travel) {
    const Path& path = blade.weapon.file;
    if (path.empty()) {
        return blade.mesh.empty()
                   ? find_tail(scene, travel)
                   : within("--blade", [&] { return find_blade(scene, blade.mesh); });
    }
    const int bone = within("--bone", [&] { return find_node(scene.rig, blade.bone); });
    const BladeShape shape = within("--weapon", [&] {
        const Scene weapon = read_scene(read_file(path), path);
        return within(to_text(path), [&] { return measure_weapon(weapon, blade.mesh); });
    });
    return {bone, place_weapon(blade.weapon, shape, scene.rig, bone)};
}

} // namespace

Affine socket_matrix(const WeaponOptions& weapon) {
    return to_matrix(
        {weapon.offset, fbx::from_euler(weapon.rotation), Vec3::Constant(weapon.scale)});
}

std::string resolve_blade(BladeOptions& blade, const Scene& scene, const Vec3& travel) {
    const FoundBlade found = find_any_blade(blade, scene, travel);
    blade.bone = node_address(scene.rig, found.bone);
    if (!pastes_safely(blade.bone)) {
        blade.bone = fmt::format("#{}", scene.rig.nodes[found.bone].number);
    }
    // Tenths of a millimetre, but finer for a weapon that the rest pose shrinks to hide it.
    const double steps = std::max(1e4, steps_for(distance(found.line.base, found.line.tip), 3));
    blade.base = rounded(found.line.base, steps);
    blade.tip = rounded(found.line.tip, steps);
    return fmt::format("{} --base {} --tip {}", format_flag("bone", blade.bone),
                       fmt::join(blade.base, ","), fmt::join(*blade.tip, ","));
}

} // namespace trailbake
