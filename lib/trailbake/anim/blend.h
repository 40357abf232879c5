#pragma once

#include "trailbake/anim/layers.h"
#include "trailbake/anim/prepare.h"

namespace trailbake {

/// Whether the clips of a blend repeat. Only then is their root motion mixed as velocity.
bool blend_wraps(const Edits& options);

/// Lays out the blend of two clips that `options` asks for. Errors name the option.
Layers blend_layers(const Rig& rig, const Clip& first, const Clip& second, const Edits& options);

} // namespace trailbake
