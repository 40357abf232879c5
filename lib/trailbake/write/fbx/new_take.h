#pragma once

#include "trailbake/import/scene.h"
#include "trailbake/write/fbx/keys.h"

namespace trailbake::fbx {

/// A clip that the character does not have, such as a blend, as keys of its own nodes and of every
/// other property that the clip animates.
Timeline add_new_take(Builder& file, const Scene& character, const Clip& clip);

} // namespace trailbake::fbx
