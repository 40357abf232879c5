#include "trailbake/rope/line/points.h"

#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

#include <fmt/ranges.h>

#include <map>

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

/// That the widths and the last frame have as many items as the first frame.
void check_counts(const PointFrames& result) {
    const std::size_t count = result.frames.front().size();
    if (!result.widths.empty() && result.widths.size() != count) {
        fail("{} of {} points have a width. Give one to all, or to none", result.widths.size(),
             count);
    }
    if (result.frames.back().size() != count) {
        fail("it has {} points and the first frame has {}. Every frame needs the same points",
             result.frames.back().size(), count);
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

void add_json_frame(PointFrames& result, double time, const Json* points) {
    if (!points || !points->is_array()) {
        fail(R"(there is no list of points. Write [[x, y], ...], or {{"frames": [{{"time": 0, )"
             R"("points": [[x, y], ...]}}, ...]}})");
    }
    add_point_frame(result, time);
    read_json_rows(*points, point_layout, point_taker(result));
    check_counts(result);
}

/// The text of each point. Spaces, semicolons and parentheses separate points, but a space beside a
/// comma does not: `split` trims it.
std::vector<std::string> inline_pieces(std::string_view text) {
    std::string packed = fmt::to_string(fmt::join(split(text, ','), ","));
    const auto separates = [](char letter) {
        return contains(std::string_view(";()\t\r\n"), letter);
    };
    std::ranges::replace_if(packed, separates, ' ');
    std::vector<std::string> pieces;
    for (const std::string_view piece : split(packed, ' ')) {
        if (!piece.empty() && piece != ",") {
            if (!to_point(piece)) {
                fail("'{:.40}' is not x,y or x,y,z. Put a space between points: \"0,0 1,0 1,1\"",
                     piece);
            }
            pieces.emplace_back(piece);
        }
    }
    return pieces;
}

using Segments = std::vector<std::array<std::size_t, 2>>;

void read_obj_row(std::string row, std::vector<Vec3>& points, Segments& edges) {
    std::ranges::replace(row, '\t', ' ');
    std::vector<std::string_view> words = split(row, ' ');
    std::erase(words, "");
    if (words[0] == "v") {
        const std::optional<Vec3> point =
            words.size() < 4 ? std::nullopt
                             : to_point(fmt::format("{},{},{}", words[1], words[2], words[3]));
        if (!point) {
            fail("a vertex needs three numbers");
        }
        points.push_back(*point);
    }
    std::size_t before = 0;
    for (std::size_t word = 1; words[0] == "l" && word < std::max<std::size_t>(words.size(), 3);
         ++word) {
        const double given =
            word < words.size() ? to_number(split(words[word], '/')[0]).value_or(0) : 0;
        const auto count = static_cast<double>(points.size());
        const double index = given < 0 ? count + given : given - 1;
        if (!(index >= 0 && index < count && index == std::floor(index))) {
            fail("a line needs two or more of the {} vertices above it", count);
        }
        if (word > 1) {
            edges.push_back({before, static_cast<std::size_t>(index)});
        }
        before = static_cast<std::size_t>(index);
    }
}

/// The edges end to end. A mesh's come in any order, and either way round.
std::vector<std::size_t> chained(const Segments& edges) {
    std::multimap<std::size_t, std::size_t> next;
    for (const auto& edge : edges) {
        next.insert({{edge[0], edge[1]}, {edge[1], edge[0]}});
    }
    std::optional<std::size_t> end;
    for (const auto& edge : edges) {
        for (const std::size_t vertex : edge) {
            if (next.count(vertex) > 2) {
                fail("the line branches at vertex {}, and a rope cannot", vertex + 1);
            }
            end = !end && next.count(vertex) == 1 ? vertex : end;
        }
    }
    std::vector<std::size_t> chain{end.value_or(edges[0][0])};
    while (next.contains(chain.back())) {
        const std::size_t from = chain.back();
        chain.push_back(next.extract(next.lower_bound(from)).mapped());
        const auto back = next.lower_bound(chain.back());
        next.erase(back->second == from ? back : std::next(back));
    }
    if (!next.empty()) {
        fail("it has separate lines, and a rope is one. Join them, or give each its own object");
    }
    return chain;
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
    return read_json_points(trim(text).starts_with('[') ? parse_json(text)
                                                        : Json(inline_pieces(text)));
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
        check_counts(checked);
    }
    for (const double width : points.widths) {
        add_width(checked, width);
    }
    check_counts(checked);
}

// Assimp reads lines too, but cannot say where a file is damaged.
std::vector<Vec3> read_obj_line(std::string text, const std::string& object) {
    replace_all(text, "\r\n", "\n");
    std::ranges::replace(text, '\r', '\n');
    std::vector<Vec3> points;
    std::map<std::string, Segments> objects;
    std::string name;
    int number = 0;
    for (const std::string_view whole : split(text, '\n')) {
        ++number;
        const std::string_view row = trim(whole.substr(0, whole.find('#')));
        if (row.starts_with("o ")) {
            name = trim(row.substr(2));
        } else if (!row.empty()) {
            within(fmt::format("line {}", number),
                   [&] { read_obj_row(std::string(row), points, objects[name]); });
        }
    }
    std::erase_if(objects, [](const auto& each) { return each.second.empty(); });
    if (objects.empty()) {
        fail("it has no line. Export a curve that has no bevel, or edges with no faces");
    }
    if (object.empty() ? objects.size() > 1 : !objects.contains(object)) {
        const auto names = mapped(objects, [](const auto& each) { return " #" + each.first; });
        fail("put one of its lines after the file's name:{:.600}", join(names, ""));
    }
    return mapped(chained(object.empty() ? objects.begin()->second : objects[object]),
                  [&](std::size_t vertex) { return points[vertex]; });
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
        check_counts(result);
        return result;
    });
}

} // namespace trailbake
