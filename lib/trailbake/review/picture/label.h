#pragma once

#include "trailbake/core/image.h"

namespace trailbake {

/// The rows at the top of `image` that a label takes.
int label_height(const Image& image);

/// Writes `name` at the top left and `detail` at the top right. A name that does not fit loses
/// its middle. The font has only ASCII, so any other character becomes "?".
void draw_label(Image& image, std::string_view name, std::string_view detail);

} // namespace trailbake
