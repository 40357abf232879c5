#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/write/document.h"

namespace trailbake {

/// The animation that will hold a clip which the character does not have, such as a blend: the
/// one of that name that an earlier bake wrote, or a new one. Throws if the name is the user's.
std::size_t animation_for_new_clip(GltfDocument& document, const Clip& clip);

/// The clip's name, with a suffix if one of the character's own animations has it.
std::string free_clip_name(const GltfFile& character, const Clip& clip);

/// The owner of such a clip's keys. No effect can have this name.
std::string new_clip_owner(const Clip& clip);

/// Keys the character's own nodes in that animation, so that the whole skeleton stays within about
/// `tolerance` of the clip. `rig` is the document's as it was read.
/// Throws if that would change the motion under an effect that is already there.
void add_new_clip(GltfDocument& document, std::size_t animation, const Rig& rig, const Clip& clip,
                  std::span<const int> nodes, double tolerance);

} // namespace trailbake
