#pragma once

#include "trailbake/core/math.h"

#include <optional>
#include <string_view>

// The small languages of SVG's attributes. Each reader takes from the front of `text`, so after an
// error that starts at the fault.

namespace trailbake::svg {

using Matrix = Eigen::Affine2d;

/// Empty if no number comes next.
std::optional<double> take_number(std::string_view& text);

Matrix take_transform(std::string_view& text);

/// Path data as one line, moved by `matrix`, and then within `tolerance`.
std::vector<Vec2> take_path(std::string_view& text, const Matrix& matrix, double tolerance);

} // namespace trailbake::svg
