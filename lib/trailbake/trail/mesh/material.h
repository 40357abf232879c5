#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/trail/options.h"

namespace trailbake {

/// Colour and fade go into the texture, the one place where every engine honours them. Reads the
/// user's texture.
Material trail_material(const TrailOptions& options, const MaterialOptions& chosen);

/// The user's opacity over age, or else one that suits a texture of their own.
const Curve& fade_of(const LookOptions& options);

/// The user's gradient and that fade together. It tints their own texture, or the vertices if the
/// texture tiles and so cannot show age.
Color age_color(const LookOptions& options, double age);

} // namespace trailbake
