#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/rope/options.h"

namespace trailbake::rope {

/// Whether it has more than one colour.
bool is_graded(const Gradient& gradient);

/// Reads the user's texture, which is embedded as it is.
Look make_look(const RopeOptions& options);

/// Linear, at a share of the length. White where the material holds the colour.
Vec4 vertex_color(const RopeOptions& options, double share);

} // namespace trailbake::rope
