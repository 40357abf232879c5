#pragma once

#include "trailbake/anim/layers.h"
#include "trailbake/anim/prepare.h"

namespace trailbake {

/// Lays out clips in turn. Each starts one cross-fade before the end of the one before, so fades
/// overlap where a clip is shorter than its two. A pose lasts as long as its fades.
/// Errors name the option.
Layers sequence_layers(const Rig& rig, const std::vector<Clip>& clips, const Edits& options);

} // namespace trailbake
