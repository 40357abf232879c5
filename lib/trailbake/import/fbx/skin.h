#pragma once

#include "trailbake/import/fbx/document.h"

#include <string>

namespace trailbake::fbx {

struct SkinBone {
    int number = 0;
    Affine to_bone = Affine::Identity(); ///< From the mesh's vertices.
};

/// Where a mesh's vertices lie in the spaces of the nodes that move them.
struct Skin {
    Affine to_node = Affine::Identity();   ///< Into the space of the mesh's own node.
    std::map<std::string, SkinBone> bones; ///< By name. Only those with any weights.
};

/// For the mesh of the node with this number.
Skin read_skin(const Document& document, int number);

} // namespace trailbake::fbx
