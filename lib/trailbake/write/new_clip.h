#pragma once

#include "trailbake/write/document.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// The clip's name, with a suffix if one of the character's own animations has it.
std::string free_clip_name(const GltfFile& character, const Clip& clip);

/// Writes one of the host's clips that the character does not have, such as a blend, in place of
/// any of that name that an earlier bake wrote, and returns its animation. It gets all that its
/// source clips had: bones, morph weights, pointer channels and extras.
/// Throws if the name is the user's, or if the motion would change under another effect.
std::size_t add_new_clip(GltfDocument& document, const Host& host, std::size_t which);

} // namespace trailbake
