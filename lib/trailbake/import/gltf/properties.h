#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {

/// A mesh's morph weights, or the value at a KHR_animation_pointer. Each of its numbers is one
/// Property of the rig.
struct GltfProperty {
    std::string pointer;
    GltfJson channel; ///< The first that animates it, or one that would.
    std::map<std::size_t, const GltfJson*> samplers; ///< By animation.
    int node = no_node;                              ///< In the file, if the property is a node's.
    int first = 0;                                   ///< Among the rig's properties.
    int count = 0;
};

/// In the order of the rig's properties. They point into the document.
std::vector<GltfProperty> find_gltf_properties(const GltfJson& json);

void add_gltf_properties(Rig& rig, const GltfJson& json, const std::vector<GltfProperty>& found);

} // namespace trailbake
