#pragma once

#include "trailbake/core/math.h"

#include <string>
#include <vector>

namespace trailbake {

/// One shape of an SVG document as a line, in CSS pixels with Y down, within `tolerance` of those.
/// `id` is that of the shape or of a group around it, or empty for the only one. A closed shape
/// ends on its first point. Errors give the line.
std::vector<Vec2> read_svg_line(std::string text, const std::string& id, double tolerance);

} // namespace trailbake
