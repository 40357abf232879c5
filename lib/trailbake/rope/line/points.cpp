#include "trailbake/rope/line/points.h"

#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/core/units.h"

#include <fmt/ranges.h>

namespace trailbake {
namespace {

const TableLayout point_layout{"point",
                               {{{"x", "px", "posx"}, Measure::length, Need::optional},
                                {{"y", "py", "posy"}, Measure::length, Need::optional},
                                {{"z", "pz", "posz"}, Measure::length, Need::optional},
                                {{"width"}, Measure::length, Need::titled}}};

/// Adds to the last frame.
void add_point(PointFrames& result, const Vec3& point) {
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

/// Adds each row to the last frame. Of two coordinates each keeps its axis: x and z are a plan.
TakeRow point_taker(PointFrames& result) {
    return [&result, first = std::string()](std::span<const Cell> cells) mutable {
        Vec3 point = Vec3::Zero();
        std::string axes;
        for (int axis = 0; axis < 3; ++axis) {
            point[axis] = cells[axis].number.value_or(0);
            if (cells[axis].number) {
                axes += "xyz"[axis];
            }
        }
        if (axes.size() < 2) {
            fail("this is not a point. Write x,y or x,y,z");
        }
        first = first.empty() ? axes : first;
        if (axes != first) {
            fail("this point has {} and the first has {}. Give all points the same", axes, first);
        }
        result.flat = axes == "xy" && (result.flat || result.frames.size() == 1);
        const std::size_t index = result.frames.back().size();
        add_point(result, point);
        const std::optional<double> width = cells[3].number;
        if (width && result.frames.size() == 1) {
            add_width(result, *width);
        } else if (width && (index >= result.widths.size() || result.widths[index] != width)) {
            fail("its width differs from the first frame's. A point keeps one width");
        }
    };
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
    read_json_rows(*points, point_layout, point_taker(result));
    check_widths(result);
    check_same_count(result);
}

/// The text of each point. Spaces, semicolons and parentheses separate points, but a space beside a
/// comma does not: `split` trims it.
std::vector<std::string> inline_pieces(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, ',');
    std::string packed = fmt::to_string(fmt::join(parts, ","));
    const auto separates = [](char letter) {
        return contains(std::string_view(";()\t\r\n"), letter);
    };
    std::ranges::replace_if(packed, separates, ' ');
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
            const std::optional<double> seconds =
                !time ? std::nullopt
                      : to_seconds(time->is_string() ? time->get<std::string>() : time->dump());
            if (!seconds) {
                fail(R"(it has no "time", in seconds)");
            }
            add_json_frame(result, *seconds, member_of(frame, "points"));
        });
    }
    return result;
}

PointFrames read_inline_points(std::string_view text) {
    if (trim(text).starts_with('[')) {
        return read_json_points(parse_json(text));
    }
    const std::vector<std::string> pieces = inline_pieces(text);
    for (const std::string& piece : pieces) {
        if (!to_point(piece)) {
            fail("'{:.40}' is not x,y or x,y,z. Put a space between points: \"0,0 1,0 1,1\"",
                 piece);
        }
    }
    return read_json_points(pieces);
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
            add_point(checked, point);
        }
        check_same_count(checked);
    }
    for (const double width : points.widths) {
        add_width(checked, width);
    }
    check_widths(checked);
}

std::pair<Path, std::string> split_id(const Path& path) {
    const std::string text = to_text(path);
    const std::size_t end =
        std::min(lower_case(text).find(".svg#"), lower_case(text).find(".obj#"));
    return end == text.npos ? std::pair(path, std::string())
                            : std::pair(to_path(text.substr(0, end + 4)), text.substr(end + 5));
}

bool is_drawing(const Path& path) {
    const std::string extension = extension_of(split_id(path).first);
    return extension == ".svg" || extension == ".obj";
}

PointFrames read_points_file(const Path& path, double tolerance, bool in_pixels) {
    const std::pair<Path, std::string> named = split_id(path);
    const std::string text = read_text_file(named.first);
    return within(to_text(named.first), [&] {
        if (looks_like_json(text)) {
            return read_json_points(parse_json(text));
        }
        PointFrames result;
        add_point_frame(result, 0);
        if (extension_of(named.first) == ".svg") {
            for (const Vec2& point : read_svg_line(text, named.second, tolerance)) {
                add_point(result, {point.x(), in_pixels ? point.y() : -point.y(), 0});
            }
        } else if (extension_of(named.first) == ".obj") {
            result.flat = false;
            for (const Vec3& point : read_obj_line(text, named.second)) {
                add_point(result, point);
            }
        } else {
            TableLayout layout = point_layout;
            for (auto& column : layout.columns) {
                column.measure = in_pixels ? Measure::number : column.measure;
            }
            read_table(text, layout, point_taker(result));
        }
        check_widths(result);
        return result;
    });
}

} // namespace trailbake
