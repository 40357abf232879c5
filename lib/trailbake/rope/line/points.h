#pragma once

#include "trailbake/core/json.h"
#include "trailbake/rope/options.h"

namespace trailbake {

/// Whether the value of --points is the points themselves, and not the name of a file.
bool is_inline_points(std::string_view source);

/// "x,y x,y ...", or a JSON list of points or frames. docs/ropes.md has the layouts.
PointFrames read_inline_points(std::string_view text);
PointFrames read_json_points(const Json& document);

/// Reads JSON or CSV. Errors name the file.
PointFrames read_points_file(const Path& path);

/// Throws unless the frames are as PointFrames describes them, and within the limits.
void check_points(const PointFrames& points);

/// "x,y" or "x,y,z", in metres or with units; empty for any other text.
std::optional<Vec3> to_point(std::string_view text);

/// The bone's name, or "x,y,z".
std::string place_text(const Place& place);

} // namespace trailbake
