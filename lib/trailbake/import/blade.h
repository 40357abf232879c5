#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// A blade in the terms of --bone, --base and --tip: along the bone's axes, in true metres at rest.
/// Offsets are whole tenths of a millimetre, so the printed numbers give the same bake.
struct FoundBlade {
    int bone = no_node;
    Vec3 base = Vec3::Zero();
    Vec3 tip = Vec3::Zero();
};

/// Measures the weapon that `name` stands for: a node's mesh, a mesh by its own name, the meshes
/// below a node, or else the vertices that are weighted to a bone. The bone is the one that it is
/// skinned to; else its parent; or the node itself if a clip moves it on that parent.
/// Throws if there is no mesh, or if it bends with several bones.
FoundBlade find_blade(const Scene& scene, std::string_view name);

/// Measures a file that holds a weapon alone, or the part of it that `name` stands for if that is
/// not empty. `socket` maps the file's world to the bone's space. The result's `bone` is no_node.
FoundBlade find_weapon_blade(const Scene& weapon, std::string_view name, const Affine& socket);

} // namespace trailbake
