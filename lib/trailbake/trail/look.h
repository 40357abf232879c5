#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/trail/options.h"

namespace trailbake {

/// What all the trails of one set of options look like.
struct TrailLook {
    Material material;
    double aspect = 1; ///< The user's texture's width over its height.
};

/// Colour and fade go into the texture, the one place where every engine honours them. A tiled
/// texture cannot hold them, so there they are left to `age_color`. Reads the user's texture.
TrailLook make_trail_look(const TrailOptions& options);

/// The gradient and the opacity together.
Color age_color(const LookOptions& options, double age);

} // namespace trailbake
