#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/trail/options.h"

namespace trailbake {

/// Colour and fade go into the texture, the one place where every engine honours them. A tiled
/// texture cannot hold them, so there they are left to `age_color`. Reads the user's texture.
Look make_trail_look(const TrailOptions& options);

/// The gradient and the opacity together.
Color age_color(const LookOptions& options, double age);

} // namespace trailbake
