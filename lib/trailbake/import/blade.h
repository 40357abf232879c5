#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

struct BladeLine {
    Vec3 base;
    Vec3 tip;
};

struct BladeShape {
    /// From the guard, or else from where the shaft widens into a head, or else from the origin, to
    /// the far end of the long axis. A scythe's runs from the shaft out to its point.
    BladeLine line;
    /// On the handle, with +Y toward that end and +X toward the cutting edge.
    Affine grip = Affine::Identity();
    double length = 0; ///< Of the whole weapon.
};

/// Three points for each triangle.
using Triangles = std::vector<Vec3>;

/// Of a weapon that is held near the origin.
BladeShape measure_blade(const Triangles& weapon);

/// A blade in the terms of --bone, --base and --tip: along the bone's axes, in true metres at rest.
struct FoundBlade {
    int bone = no_node;
    BladeLine line;
};

/// Measures the weapon that `name` stands for: a node's mesh, a mesh by its own name, the meshes
/// below a node, or else the vertices that are weighted to a bone. The bone is the one that it is
/// skinned to; else its parent; or the node itself if a clip moves it on that parent.
/// Small parts that move apart are left out. Throws if there is no mesh, or if much of it bends.
FoundBlade find_blade(const Scene& scene, std::string_view name);

/// Measures a file that holds a weapon alone, or the part of it that `name` stands for if that is
/// not empty, in the file's world. A backdrop or a mesh far from the rest is left out.
BladeShape measure_weapon(const Scene& weapon, std::string_view name);

/// Of a file that is one projectile: a line across the end that is last when it flies at `travel`.
FoundBlade find_tail(const Scene& scene, const Vec3& travel);

/// Where a fist holds a handle, in the hand's space in metres: +Y leaves it beside the thumb, and
/// +X is the way that the knuckles face. Throws if the bone has no fingers below it.
Affine find_grip(const Rig& rig, int hand);

} // namespace trailbake
