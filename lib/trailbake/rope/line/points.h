#pragma once

#include "trailbake/core/json.h"
#include "trailbake/rope/options.h"

namespace trailbake {

/// Whether the value of --points is the points themselves, and not the name of a file.
bool is_inline_points(std::string_view source);

/// "x,y x,y ...", or a JSON list of points or frames. docs/ropes.md has the layouts.
PointFrames read_inline_points(std::string_view text);
PointFrames read_json_points(const Json& document);

/// "level.svg#track" as its file and its ID. Only SVG and OBJ have one.
std::pair<Path, std::string> split_id(const Path& path);

/// Whether the file has a drawn line, which needs no spline, and is closed if it ends at its start.
bool is_drawing(const Path& path);

/// Reads JSON, CSV, SVG or OBJ. Numbers are as the file has them, and curves are divided within
/// `tolerance` of those. Errors name the file.
PointFrames read_points_file(const Path& path, double tolerance = 1e-3, bool in_pixels = false);

/// The line of the `object` with this name, or else the only one. Errors give the file's line.
std::vector<Vec3> read_obj_line(std::string text, const std::string& object);

/// Throws unless the frames are as PointFrames describes them, and within the limits.
void check_points(const PointFrames& points);

/// "x,y" or "x,y,z", in metres or with units; empty for any other text.
std::optional<Vec3> to_point(std::string_view text);

/// The bone's name, or "x,y,z".
std::string place_text(const Place& place);

/// One shape of an SVG document as a line, in CSS pixels with Y down, within `tolerance` of those.
/// `id` is that of the shape or of a group around it, or empty for the only one. A closed shape
/// ends on its first point. Errors give the line.
std::vector<Vec2> read_svg_line(std::string text, const std::string& id, double tolerance);

} // namespace trailbake
