#pragma once

#include "trailbake/core/image.h"

namespace trailbake {

/// The rows that a label takes at the top of `image`, and again at the bottom.
int label_height(const Image& image);

/// Writes `name` at the top left and `detail` at the bottom left. A name that does not fit loses
/// its middle. The font has only ASCII, so any other character becomes "?".
void draw_label(Image& image, std::string_view name, std::string_view detail);

} // namespace trailbake
