#pragma once

#include "trailbake/playback/baked.h"

#include <set>

namespace trailbake {

/// Ends a moving mesh with a triangle of no area that spans `culling`, on the root joint. three.js
/// and Babylon.js cull a deformed mesh by its first bounds, and would drop it in close-up. Godot
/// sizes its levels of detail by the rest pose, in which an effect may be hidden.
/// Two corners are the same: three in a row light pixels, and Godot makes a level of them alone.
/// `carrier` is the rest pose, in the space of the mesh, of the node that the root hangs from.
void add_bounds_triangle(Baked& baked, const Affine* carrier = nullptr);

/// Makes a skin's mesh too small to see, and binds its joints so that they play it at full size.
/// Unreal shows the bind pose wherever a clip has no keys for a joint.
void shrink_bind_pose(Baked& baked);

/// The joints on which any vertex has weight.
std::set<std::size_t> weighted_joints(const Mesh& mesh);

} // namespace trailbake
