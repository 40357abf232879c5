#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/trail/options.h"

namespace trailbake {

/// Whether resolve_blade has anything to find.
inline bool has_blade_to_find(const BladeOptions& blade) {
    return !blade.mesh.empty() || !blade.weapon.file.empty() || blade.bone.empty();
}

/// Puts the bone, base and tip in place of --blade or --weapon, and a socket in place of --grip and
/// --weapon-length: no clip changes them, and they take a while to measure. With neither option,
/// the whole file is a projectile that flies at `travel`. Returns the blade as flags.
std::string resolve_blade(BladeOptions& blade, const Scene& scene,
                          const Vec3& travel = Vec3::Zero());

/// From the world of a weapon's file to its bone, in true metres.
Affine socket_matrix(const WeaponOptions& weapon);

} // namespace trailbake
