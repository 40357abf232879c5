#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

/// The meshes of a character or a weapon, in any format that a bake reads.
PlayedFile play_model(Scene scene);

/// A part that draws a bone from each node to each child of it, but for the nodes of effects.
Primitive skeleton_part(const PlayedFile& file);

} // namespace trailbake
