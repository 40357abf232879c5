#include "trailbake/rope/points.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/files.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

#include <fmt/ranges.h>

namespace trailbake {
namespace {

constexpr std::array<std::string_view, 3> axis_names{"x", "y", "z"};

/// Adds to the last frame.
void add_point(PointFrames& result, std::span<const double> numbers) {
    if (numbers.size() != 2 && numbers.size() != 3) {
        fail("a point is x,y or x,y,z, and this has {} numbers", numbers.size());
    }
    const bool flat = numbers.size() == 2;
    if (result.frames.front().empty()) {
        result.flat = flat;
    } else if (flat != result.flat) {
        fail("this point has {} numbers and the first has {}. Give all points in 2D or all in 3D",
             numbers.size(), result.flat ? 2 : 3);
    }
    const Vec3 point(numbers[0], numbers[1], flat ? 0 : numbers[2]);
    if (!(point.cwiseAbs().maxCoeff() <= limits::metres)) {
        fail("a coordinate is past the limit of {:g} m", limits::metres);
    }
    result.frames.back().push_back(point);
}

void add_width(PointFrames& result, double width) {
    if (!(width >= 0 && width <= limits::metres)) {
        fail("the width {:g} is not from 0 to {:g} m", width, limits::metres);
    }
    result.widths.push_back(width);
}

void check_widths(const PointFrames& result) {
    if (!result.widths.empty() && result.widths.size() != result.frames.front().size()) {
        fail("{} of {} points have a width. Give one to all, or to none", result.widths.size(),
             result.frames.front().size());
    }
}

void add_point_frame(PointFrames& result, double time) {
    if (!(time >= 0 && time <= limits::seconds)) {
        fail("the time {:g} is not from 0 to {:g} s", time, limits::seconds);
    }
    if (!result.times.empty() && time <= result.times.back()) {
        fail("the time {:g} is not after {:g}. Give the frames in order", time,
             result.times.back());
    }
    result.times.push_back(time);
    result.frames.emplace_back();
}

/// The value of a key in any case, or null.
const Json* member_of(const Json& object, std::string_view key) {
    for (auto item = object.begin(); object.is_object() && item != object.end(); ++item) {
        if (lower_case(item.key()) == key) {
            return &item.value();
        }
    }
    return nullptr;
}

/// Spreadsheet converters put numbers in quotes.
double json_number(const Json& value, decltype(to_number)* read_text = to_metres) {
    const std::optional<double> number = value.is_number()   ? value.get<double>()
                                         : value.is_string() ? read_text(value.get<std::string>())
                                                             : std::nullopt;
    if (!number) {
        fail("{:.40} is not a number", format_json_line(value));
    }
    return *number;
}

std::vector<double> json_coordinates(const Json& point) {
    std::vector<double> numbers;
    if (point.is_array() || point.is_string()) {
        for (const Json& number : json_pieces(point, ',')) {
            numbers.push_back(json_number(number));
        }
        return numbers;
    }
    if (!member_of(point, "x") || !member_of(point, "y")) {
        fail(R"({:.40} is not a point. Write [x, y], [x, y, z] or {{"x": 0, "y": 0}})",
             format_json_line(point));
    }
    for (const std::string_view axis : axis_names) {
        if (const Json* value = member_of(point, axis)) {
            numbers.push_back(json_number(*value));
        }
    }
    return numbers;
}

void check_same_count(const PointFrames& result) {
    if (result.frames.back().size() != result.frames.front().size()) {
        fail("it has {} points and the first frame has {}. Every frame needs the same points",
             result.frames.back().size(), result.frames.front().size());
    }
}

void add_json_frame(PointFrames& result, double time, const Json* points) {
    if (!points || !points->is_array()) {
        fail(R"(there is no list of points. Write [[x, y], ...], or {{"frames": [{{"time": 0, )"
             R"("points": [[x, y], ...]}}, ...]}})");
    }
    add_point_frame(result, time);
    for (const Json& point : *points) {
        within(fmt::format("point {}", result.frames.back().size() + 1), [&] {
            add_point(result, json_coordinates(point));
            const Json* width = member_of(point, "width");
            const std::size_t index = result.frames.back().size() - 1;
            if (width != nullptr && result.frames.size() == 1) {
                add_width(result, json_number(*width));
            } else if (width != nullptr && (index >= result.widths.size() ||
                                            result.widths[index] != json_number(*width))) {
                fail("its width differs from the first frame's. A point keeps one width");
            }
        });
    }
    check_widths(result);
    check_same_count(result);
}

std::optional<std::size_t> axis_column(const NumberTable& table, std::string_view axis) {
    return find_column(table.names, {axis, fmt::format("p{}", axis), fmt::format("pos{}", axis)});
}

/// Metres for one unit of a column, by its name.
double column_metres(const NumberTable& table, std::size_t column) {
    const std::string unit = table.names.empty() ? "" : column_unit(table.names[column]);
    return unit == "mm" ? 0.001 : unit == "cm" ? 0.01 : 1;
}

/// The columns named for axes if there are at least two. Otherwise all but the width and any that
/// count the rows or give their times.
std::vector<std::size_t> coordinate_columns(const NumberTable& table,
                                            std::optional<std::size_t> width) {
    std::vector<std::size_t> columns;
    for (const std::string_view axis : axis_names) {
        if (const std::optional<std::size_t> column = axis_column(table, axis)) {
            columns.push_back(*column);
        }
    }
    if (columns.size() >= 2) {
        return columns;
    }
    constexpr std::array counters{"", "#", "id", "index", "n", "no", "point", "time", "t"};
    columns.clear();
    for (std::size_t column = 0; column < table.rows[0].values.size(); ++column) {
        if (table.names.empty() ||
            (column != width &&
             std::ranges::find(counters, table.names[column]) == counters.end())) {
            columns.push_back(column);
        }
    }
    if (columns.size() != 2 && columns.size() != 3) {
        fail("there are {} columns of numbers. "
             "Name two or three of them x, y and z in a header row",
             table.rows[0].values.size());
    }
    return columns;
}

PointFrames read_table_points(std::string_view text) {
    const NumberTable table = read_number_table(text);
    const std::optional<std::size_t> width = find_column(table.names, {"width"});
    const std::vector<std::size_t> columns = coordinate_columns(table, width);
    std::vector<double> units(columns.size());
    std::ranges::transform(columns, units.begin(),
                           [&](std::size_t column) { return column_metres(table, column); });
    const double width_unit = width ? column_metres(table, *width) : 1;
    PointFrames result;
    add_point_frame(result, 0);
    std::vector<double> numbers(columns.size());
    for (const NumberRow& row : table.rows) {
        for (std::size_t axis = 0; axis < columns.size(); ++axis) {
            numbers[axis] = row.values[columns[axis]] * units[axis];
        }
        within(fmt::format("line {}", row.line), [&] {
            add_point(result, numbers);
            if (width) {
                add_width(result, row.values[*width] * width_unit);
            }
        });
    }
    // Of two columns, one named z keeps its axis: x and z are a plan, seen from above.
    if (result.flat && axis_column(table, "z")) {
        const bool has_x = axis_column(table, "x").has_value();
        for (Vec3& point : result.frames[0]) {
            point = has_x ? Vec3(point.x(), 0, point.y()) : Vec3(0, point.x(), point.y());
        }
        result.flat = false;
    }
    return result;
}

/// The text of each point. Spaces, semicolons and parentheses separate points, but a space beside a
/// comma does not: `split` trims it.
std::vector<std::string> inline_pieces(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    std::string packed = fmt::to_string(fmt::join(parts, ","));
    std::replace_if(
        packed.begin(), packed.end(),
        [](char letter) {
            return std::string_view(";()\t\r\n").find(letter) != std::string_view::npos;
        },
        ' ');
    std::vector<std::string> pieces;
    for (const std::string_view piece : split(packed, ' ')) {
        if (!piece.empty() && piece != ",") {
            pieces.emplace_back(piece);
        }
    }
    return pieces;
}

} // namespace

std::optional<Vec3> to_point(std::string_view text) {
    const std::vector<std::string_view> pieces = split(text, ',');
    if (pieces.size() != 2 && pieces.size() != 3) {
        return std::nullopt;
    }
    Vec3 point = Vec3::Zero();
    for (std::size_t axis = 0; axis < pieces.size(); ++axis) {
        const std::optional<double> number = to_metres(pieces[axis]);
        if (!number) {
            return std::nullopt;
        }
        point[static_cast<Eigen::Index>(axis)] = *number;
    }
    return point;
}

std::string place_text(const Place& place) {
    const Vec3* point = std::get_if<Vec3>(&place);
    return point != nullptr ? fmt::format("{}", fmt::join(*point, ","))
                            : std::get<std::string>(place);
}

bool is_inline_points(std::string_view source) {
    return source.find(',') != std::string_view::npos &&
           source.find_first_not_of("0123456789+-.,;eEcmCM()[] \t\r\n") == std::string_view::npos;
}

PointFrames read_json_points(const Json& document) {
    const Json* frames = member_of(document, "frames");
    if (document.is_array() && !document.empty() && member_of(document[0], "points")) {
        frames = &document;
    }
    PointFrames result;
    if (!frames || !frames->is_array() || frames->empty()) {
        add_json_frame(result, 0, document.is_array() ? &document : member_of(document, "points"));
        return result;
    }
    for (const Json& frame : *frames) {
        within(fmt::format("frame {}", result.frames.size() + 1), [&] {
            const Json* time = member_of(frame, "time");
            if (!time) {
                fail(R"(it has no "time", in seconds)");
            }
            add_json_frame(result, json_number(*time, to_seconds), member_of(frame, "points"));
        });
    }
    return result;
}

PointFrames read_inline_points(std::string_view text) {
    if (trim(text).starts_with('[')) {
        return read_json_points(parse_json(text));
    }
    PointFrames result;
    add_point_frame(result, 0);
    for (const std::string& piece : inline_pieces(text)) {
        within(fmt::format("point {}", result.frames[0].size() + 1), [&] {
            const std::optional<Vec3> point = to_point(piece);
            if (!point) {
                fail("'{:.40}' is not x,y or x,y,z. Put a space between points: \"0,0 1,0 1,1\"",
                     piece);
            }
            add_point(result, {point->data(), split(piece, ',').size()});
        });
    }
    return result;
}

void check_points(const PointFrames& points) {
    if (points.frames.empty() || points.frames.size() != points.times.size()) {
        fail("there are {} frames of points and {} times", points.frames.size(),
             points.times.size());
    }
    PointFrames checked;
    for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
        add_point_frame(checked, points.times[frame]);
        for (const Vec3& point : points.frames[frame]) {
            add_point(checked, {point.data(), 3});
        }
        check_same_count(checked);
    }
    for (const double width : points.widths) {
        add_width(checked, width);
    }
    check_widths(checked);
}

PointFrames read_points_file(const Path& path) {
    const Bytes bytes = read_file(path);
    const std::string extension = extension_of(path);
    const std::string_view text = trim(without_byte_order_mark(bytes));
    const bool json = extension == ".json" ||
                      (extension != ".csv" && (text.starts_with('[') || text.starts_with('{')));
    return within(to_text(path), [&] {
        return json ? read_json_points(parse_json(bytes)) : read_table_points(bytes);
    });
}

} // namespace trailbake
