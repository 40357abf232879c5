#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/write/document.h"

namespace trailbake {

/// A document that needs no other file: its buffers are joined, and its images taken in. All else
/// stays as it is, with its indices, so that extensions we do not know survive. Throws if one may
/// point into a buffer.
GltfDocument copy_character(const GltfFile& file);

/// The rig, with each node numbered as it is in a copy. A node that is gone has no_node.
Rig rig_in_copy(const Scene& character, const GltfJson& copy);

} // namespace trailbake
