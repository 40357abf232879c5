#pragma once

#include "trailbake/core/image.h"

namespace trailbake {

/// The rows that a label takes at the top of a picture of this width, and again at the bottom.
int label_height(int width);

/// Writes `name` at the top left and `detail` at the bottom left, light on a dark picture and dark
/// on a light one. A name that does not fit loses its middle.
void draw_label(Image& image, std::string_view name, std::string_view detail);

/// A TrueType file. The build generates the definition.
const unsigned char* label_font();

} // namespace trailbake
