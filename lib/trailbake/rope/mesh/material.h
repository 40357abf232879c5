#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/rope/options.h"

namespace trailbake::rope {

/// Paints the look, or reads the user's texture, which is embedded as it is.
Material rope_material(const RopeOptions& options, const MaterialOptions& chosen);

/// Linear, at a share of the length. White where the material holds the colour.
Vec4 vertex_color(const RopeOptions& options, double share);

} // namespace trailbake::rope
