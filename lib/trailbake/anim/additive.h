#pragma once

#include "trailbake/anim/layers.h"

namespace trailbake {

/// `base` for `duration`, plus the second of `weights` times what `layer` differs by from the start
/// of `reference`. As in three.js, translations and scales add, and rotations turn about the bone's
/// own axes.
Clip add_layer(const Rig& rig, const Clip& base, const Layer& layer, const Clip& reference,
               const Weights& weights, double duration);

} // namespace trailbake
