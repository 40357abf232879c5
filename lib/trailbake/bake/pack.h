#pragma once

#include "trailbake/write/formats.h"

namespace trailbake {

/// Static trails of one clip and weapon each, as one file. Throws unless they share a material.
EffectFile make_pack(std::vector<EffectFile> trails);

} // namespace trailbake
