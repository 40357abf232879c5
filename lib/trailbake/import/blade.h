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

/// Measures the weapon at a node: its own mesh, or else the meshes below it. The bone is the one
/// that it is skinned to; else its parent; or the node itself if a clip moves it on that parent.
/// Throws if there is no mesh, or if it bends with several bones.
FoundBlade find_blade(const Scene& scene, std::string_view mesh_node);

} // namespace trailbake
