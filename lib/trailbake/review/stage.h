#pragma once

#include "trailbake/bake/pipeline.h"
#include "trailbake/review/played.h"

namespace trailbake {

/// The flags of a bake that say who stands in a preview. "input" is the character.
inline constexpr std::array stage_flags{
    "clips-from", "unit-scale",    "clips-unit-scale", "bone-map",     "meta",          "weapon",
    "bone",       "weapon-offset", "weapon-rotation",  "weapon-scale", "weapon-length", "grip"};

/// The file with its character and weapon, as one rig. The character makes the motion that each
/// clip was baked from, and what `flags` leave out is taken from the metadata. A character that has
/// no mesh shows its bones. A file that we did not bake is itself the character.
PlayedFile stage_file(PlayedFile file, const Settings& flags);

/// For each part, whether a name or glob matches it, its mesh, or a node above it. Throws for one
/// that matches nothing.
std::vector<bool> matching_parts(const PlayedFile& file, const std::vector<std::string>& patterns);

} // namespace trailbake
