#pragma once

#include "trailbake/import/fbx/document.h"

namespace trailbake::fbx {

/// What a mesh moves with, and the matrix from its vertices into that node's space.
struct MeshBinding {
    int number = 0;
    Affine to_node = Affine::Identity();
};

/// For the mesh of the node with this number: that node, or the one bone that it is skinned to.
/// Throws if it is skinned to several.
MeshBinding read_binding(const Document& document, int number);

} // namespace trailbake::fbx
