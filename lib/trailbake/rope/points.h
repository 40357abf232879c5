#pragma once

#include "trailbake/core/math.h"

#include <optional>
#include <string_view>
#include <vector>

namespace trailbake {

/// Points of a centre line, in one frame or in several. Every frame has as many.
struct PointFrames {
    std::vector<double> times; ///< One for each frame; rising, and not negative.
    std::vector<std::vector<Vec3>> frames;
    bool flat = true; ///< Whether the points were given in 2D. Their z is then 0.
};

/// Whether the value of --points is the points themselves, and not the name of a file.
bool is_inline_points(std::string_view source);

/// Reads "x,y x,y ...", or the JSON or CSV file of that name. docs/ropes.md has the layouts.
PointFrames read_points(std::string_view source);

/// "x,y" or "x,y,z", in metres or with units; empty for any other text.
std::optional<Vec3> to_point(std::string_view text);

/// A number of metres, or one that ends in m, cm or mm; empty for any other text.
std::optional<double> to_metres(std::string_view text);

} // namespace trailbake
