#pragma once

#include "trailbake/anim/layers.h"
#include "trailbake/anim/prepare.h"

namespace trailbake {

/// Lays out the blend of two clips that `options` asks for. Errors name the option.
Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options);

} // namespace trailbake
