#pragma once

#include "trailbake/write/document.h"
#include "trailbake/write/embedding.h"

namespace trailbake {

/// Writes a clip that the character does not have, and returns its animation. It gets all that its
/// source clips had: bones, morph weights, pointer channels and extras. `rig` has the numbers that
/// its nodes have in the document.
std::size_t add_new_clip(GltfDocument& document, const Scene& character, const Rig& rig,
                         const AddedClip& added);

} // namespace trailbake
