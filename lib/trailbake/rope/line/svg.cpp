// Finds one shape in an SVG document, and where it lies on the page.

#include "trailbake/core/text.h"
#include "trailbake/rope/line/points.h"

#include <fast_float/fast_float.h>
#include <pugixml.hpp>

#include <map>
#include <set>

namespace trailbake {
namespace {

// The small languages of SVG's attributes. Each reader takes from the front of `text`, so after an
// error that starts at the fault.

using Matrix = Eigen::Affine2d;

/// Returns whether anything is left.
bool skip_separators(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n,"), text.size()));
    return !text.empty();
}

/// Empty if no number comes next.
std::optional<double> take_number(std::string_view& text) {
    skip_separators(text);
    double number = 0;
    const char* start = text.data() + (text.starts_with('+') ? 1 : 0);
    const auto read = fast_float::from_chars(start, text.data() + text.size(), number);
    if (read.ec != std::errc() || !std::isfinite(number)) {
        return std::nullopt;
    }
    text.remove_prefix(read.ptr - text.data());
    return number;
}

double need_number(std::string_view& text) {
    const std::optional<double> number = take_number(text);
    if (!number) {
        fail("a number is missing at '{:.12}'", text.empty() ? "the end" : text);
    }
    return *number;
}

/// One digit, which needs no space after it.
bool need_flag(std::string_view& text) {
    if (!skip_separators(text) || (text[0] != '0' && text[0] != '1')) {
        fail("an arc's flag is not 0 or 1 at '{:.12}'", text);
    }
    return std::exchange(text, text.substr(1))[0] == '1';
}

struct Pen {
    Matrix matrix;
    double tolerance = 0;
    Vec2 at = Vec2::Zero(); ///< Before the matrix.
    std::vector<Vec2> line;
};

void line_to(Pen& pen, const Vec2& to) {
    pen.at = to;
    pen.line.push_back(pen.matrix * to);
    if (!(pen.line.back().norm() <= limits::metres) || pen.line.size() > limits::samples) {
        fail("the path is past the limit of {:g} in size, or of {} points", limits::metres,
             limits::samples);
    }
}

/// Halves the curve until its chords hold the tolerance.
void curve_to(Pen& pen, const Vec2& first, const Vec2& second, const Vec2& to, int depth = 0) {
    const auto placed = [&](const Vec2& point) { return Vec3((pen.matrix * point).homogeneous()); };
    const auto off = [&](const Vec2& control) {
        return distance_to_segment(placed(control), placed(pen.at), placed(to));
    };
    // A cubic strays at most 3/4 as far as its controls. A wide ribbon also shows a sharp kink in a
    // short curve, so chords turn by about 15 degrees at most.
    const double stray = 0.75 * std::max(off(first), off(second));
    const double chord = distance(placed(pen.at), placed(to));
    if (depth == 10 || !(stray > std::clamp(chord / 30, pen.tolerance / 16, pen.tolerance))) {
        line_to(pen, to);
        return;
    }
    const Vec2 early = (pen.at + 2 * first + second) / 4;
    const Vec2 late = (first + 2 * second + to) / 4;
    curve_to(pen, (pen.at + first) / 2, early, (early + late) / 2, depth + 1);
    curve_to(pen, late, (second + to) / 2, to, depth + 1);
}

/// By appendix B.2 of SVG 2: in the space where the ellipse is a unit circle.
void arc_to(Pen& pen, const Vec2& radii, double tilt, bool is_large, bool sweeps, const Vec2& to) {
    Eigen::Matrix2d axes = Eigen::Rotation2Dd(tilt).matrix() * radii.cwiseAbs().asDiagonal();
    Vec2 half = axes.inverse() * (to - pen.at) / 2;
    if (!std::isnormal(half.squaredNorm())) {
        line_to(pen, to);
        return;
    }
    const double growth = std::max(half.norm(), 1.0);
    axes *= growth;
    half /= growth;
    const double short_way = 2 * std::asin(saturate(half.norm()));
    const double angle = (is_large ? 360 * degree - short_way : short_way) * (sweeps ? 1 : -1);
    // The tangent at the start is turned from the chord by half of the angle.
    constexpr int pieces = 8;
    const Eigen::Rotation2Dd turn(angle / pieces);
    const double handle = 4.0 / 3 * std::tan(std::abs(angle) / pieces / 4);
    const double chord = 2 * std::sin(std::abs(angle) / pieces / 2);
    Vec2 way = Eigen::Rotation2Dd(-angle / 2) * half.normalized();
    for (int piece = 1; piece <= pieces; ++piece, way = turn * way) {
        const Vec2 end =
            piece == pieces ? to : pen.at + axes * (way + turn * way).normalized() * chord;
        curve_to(pen, pen.at + axes * way * handle, end - axes * (turn * way) * handle, end);
    }
}

Matrix take_transform(std::string_view& text) {
    Matrix matrix = Matrix::Identity();
    while (skip_separators(text) && trim(text) != "none") {
        const std::string_view name = trim(text.substr(0, text.find('(')));
        text.remove_prefix(std::min(text.find('('), text.size() - 1) + 1);
        std::vector<double> given;
        while (!skip_separators(text) || text[0] != ')') {
            given.push_back(need_number(text));
        }
        text.remove_prefix(1);
        const std::size_t count = given.size();
        given.resize(6); // An offset or a centre that is left out is 0.
        if (name == "matrix" && count == 6) {
            matrix = matrix * Matrix(Eigen::Matrix<double, 2, 3>(given.data()));
        } else if (name == "translate" && (count == 1 || count == 2)) {
            matrix.translate(Vec2(given[0], given[1]));
        } else if (name == "scale" && (count == 1 || count == 2)) {
            matrix.scale(Vec2(given[0], given[count - 1]));
        } else if (name == "rotate" && (count == 1 || count == 3)) {
            const Vec2 centre(given[1], given[2]);
            matrix.translate(centre).rotate(given[0] * degree).translate(-centre);
        } else if ((name == "skewX" || name == "skewY") && count == 1) {
            Matrix skew = Matrix::Identity();
            (name == "skewX" ? skew(0, 1) : skew(1, 0)) = std::tan(given[0] * degree);
            matrix = matrix * skew;
        } else {
            fail("'{:.20}' with {} numbers is not a transform", name, count);
        }
    }
    return matrix;
}

/// Path data as one line, moved by `matrix`, and then within `tolerance`.
std::vector<Vec2> take_path(std::string_view& text, const Matrix& matrix, double tolerance) {
    Pen pen{matrix, tolerance};
    char command = 0;
    char last = 0;
    Vec2 start = Vec2::Zero();
    Vec2 control = Vec2::Zero(); // Of the last curve, which S and T reflect.
    bool has_jumped = false;
    while (skip_separators(text)) {
        if (std::string_view("MmLlHhVvCcSsQqTtAaZz").find(text[0]) != text.npos) {
            command = std::exchange(text, text.substr(1))[0];
        } else if (last == 'M') {
            command = command == 'm' ? 'l' : 'L';
        } else if (last == 'Z') {
            command = 0;
        }
        const Vec2 origin = command >= 'a' ? pen.at : Vec2::Zero();
        const auto point = [&] {
            return Vec2(origin + Vec2{need_number(text), need_number(text)});
        };
        const char kind = static_cast<char>(command & ~0x20);
        if (command == 0 || (last == 0 && kind != 'M')) {
            fail("a command is missing at '{:.12}'", text);
        }
        if (has_jumped && kind != 'M') {
            fail("the path has separate parts, and a rope is one line. Join them, or break them "
                 "apart");
        }
        const bool is_cubic = kind == 'C' || kind == 'S';
        const bool reflects = is_cubic ? last == 'C' || last == 'S' : last == 'Q' || last == 'T';
        if (kind == 'M') {
            start = point();
            if (pen.line.size() <= 1) {
                pen.line.clear();
                line_to(pen, start);
            }
            has_jumped = (matrix * start - pen.line.back()).norm() > tolerance;
            pen.at = start;
        } else if (kind == 'Z') {
            // Rounded relative numbers end a hair from the start, which would be a corner.
            if (pen.line.size() > 2 && (matrix * start - pen.line.back()).norm() < tolerance) {
                pen.line.pop_back();
            }
            line_to(pen, start);
        } else if (kind == 'L') {
            line_to(pen, point());
        } else if (kind == 'H') {
            line_to(pen, {origin.x() + need_number(text), pen.at.y()});
        } else if (kind == 'V') {
            line_to(pen, {pen.at.x(), origin.y() + need_number(text)});
        } else if (kind == 'A') {
            const Vec3 ellipse{need_number(text), need_number(text), need_number(text)};
            const std::array flags{need_flag(text), need_flag(text)};
            arc_to(pen, ellipse.head<2>(), ellipse.z() * degree, flags[0], flags[1], point());
        } else {
            const Vec2 reflected = reflects ? Vec2(2 * pen.at - control) : pen.at;
            const Vec2 first = kind == 'C' || kind == 'Q' ? point() : reflected;
            control = is_cubic ? point() : first;
            const Vec2 to = point();
            const double share = is_cubic ? 1 : 2.0 / 3;
            curve_to(pen, pen.at + (first - pen.at) * share, to + (control - to) * share, to);
        }
        last = kind;
    }
    return pen.line;
}

/// The parser works in place, so each name and value points into the text.
struct Source {
    std::string original;
    const char* start = nullptr;

    std::string line_of(const char* place) const {
        const auto end = std::clamp<std::ptrdiff_t>(place - start, 0, std::ssize(original));
        return fmt::format("line {}",
                           1 + std::count(original.begin(), original.begin() + end, '\n'));
    }

    /// Gives `take` an attribute's value.
    template <class Take>
    auto read(pugi::xml_node element, const char* name, const Take& take) const {
        std::string_view text = element.attribute(name).value();
        try {
            return take(text);
        } catch (const Error& error) {
            fail("{}: {}", line_of(element.attribute(name) ? text.data() : element.name()),
                 error.what());
        }
    }

    /// CSS pixels. A percentage counts as not given.
    double length(pugi::xml_node element, const char* name, double otherwise = 0) const {
        static const std::map<std::string_view, double> units{
            {"", 1},           {"px", 1},         {"in", 96}, {"cm", 96 / 2.54},
            {"mm", 96 / 25.4}, {"pt", 96.0 / 72}, {"pc", 16}};
        std::string_view text = element.attribute(name).value();
        const std::optional<double> number = take_number(text);
        return number && units.contains(trim(text)) ? *number * units.at(trim(text)) : otherwise;
    }
};

std::string_view tag_of(pugi::xml_node element) {
    const std::string_view name = element.name();
    return name.starts_with("svg:") ? name.substr(4) : name;
}

/// From the viewBox of an <svg> to its own width and height.
Matrix viewport_of(const Source& source, pugi::xml_node element) {
    std::string_view text = element.attribute("viewBox").value();
    Vec4 box;
    std::ranges::generate(box, [&] { return take_number(text).value_or(0); });
    if (!(box.tail<2>().minCoeff() > 0)) {
        return Matrix::Identity();
    }
    const double width = source.length(element, "width");
    const double height =
        source.length(element, "height", width > 0 ? width * box[3] / box[2] : box[3]);
    const Vec2 size(width > 0 ? width : height * box[2] / box[3], height);
    const std::string_view fit = element.attribute("preserveAspectRatio").value();
    const auto has = [&](const char* word) { return fit.find(word) != fit.npos; };
    Vec2 scale = size.cwiseQuotient(box.tail<2>());
    if (!has("none")) {
        scale.setConstant(has("slice") ? scale.maxCoeff() : scale.minCoeff());
    }
    const auto share = [&](const char* least, const char* most) {
        return has(least) ? 0 : has(most) ? 1 : 0.5;
    };
    const Vec2 spare = size - scale.cwiseProduct(box.tail<2>());
    return Eigen::Translation2d(
               spare.cwiseProduct(Vec2(share("xMin", "xMax"), share("YMin", "YMax")))) *
           Eigen::Scaling(scale) * Eigen::Translation2d(-box.head<2>());
}

/// The path data of a basic shape.
std::string outline_of(const Source& source, pugi::xml_node shape) {
    const auto get = [&](const char* name, double otherwise = 0) {
        return source.length(shape, name, otherwise);
    };
    const std::string_view tag = tag_of(shape);
    if (tag == "polyline" || tag == "polygon") {
        return fmt::format("M{}{}", shape.attribute("points").value(), tag == "polygon" ? "Z" : "");
    }
    if (tag == "line") {
        return fmt::format("M{} {} {} {}", get("x1"), get("y1"), get("x2"), get("y2"));
    }
    Vec2 radii(get("rx", get("ry", get("r"))), get("ry", get("rx", get("r"))));
    if (tag != "rect") {
        return fmt::format("M{0} {1}A{3} {4} 0 0 1 {2} {1}A{3} {4} 0 0 1 {0} {1}Z",
                           get("cx") + radii.x(), get("cy"), get("cx") - radii.x(), radii.x(),
                           radii.y());
    }
    const Vec2 size(get("width"), get("height"));
    radii = radii.cwiseMin(size / 2);
    return fmt::format("M{0} {1}h{2}a{4} {5} 0 0 1 {4} {5}v{3}a{4} {5} 0 0 1 -{4} {5}h-{2}a{4} {5} "
                       "0 0 1 -{4} -{5}v-{3}a{4} {5} 0 0 1 {4} -{5}Z",
                       get("x") + radii.x(), get("y"), size.x() - 2 * radii.x(),
                       size.y() - 2 * radii.y(), radii.x(), radii.y());
}

struct Drawn {
    pugi::xml_node element;
    Matrix matrix = Matrix::Identity();
    std::string name; ///< The nearest ID at or above it.
    bool is_asked_for = false;
    bool shows = true;
};

/// Adds each shape at or below `found.element`.
void find_shapes(std::vector<Drawn>& shapes, const Source& source, Drawn found,
                 const std::string& id, std::size_t depth) {
    static const std::set<std::string_view> drawn{"path", "polyline", "polygon", "line",
                                                  "rect", "circle",   "ellipse"};
    static const std::set<std::string_view> groups{"svg", "g", "a", "switch"};
    const pugi::xml_node element = found.element;
    const std::string_view tag = tag_of(element);
    if (depth > limits::nesting) {
        fail("{}: the XML is past the limit of {} levels", source.line_of(element.name()),
             limits::nesting);
    }
    // Inkscape's panel shows the label, and Illustrator keeps a layer's true name apart.
    for (const char* key : {"inkscape:label", "data-name", "id"}) {
        if (const pugi::xml_attribute name = element.attribute(key)) {
            found.name = name.value();
            found.is_asked_for = found.is_asked_for || found.name == id;
        }
    }
    std::string style = element.attribute("style").value();
    std::erase(style, ' ');
    const bool is_graphic = drawn.contains(tag) || groups.contains(tag);
    found.shows = found.shows && is_graphic && style.find("display:none") == style.npos &&
                  std::string_view(element.attribute("display").value()) != "none";
    if (is_graphic) {
        found.matrix = found.matrix * source.read(element, "transform", take_transform);
    }
    if (tag == "svg" && depth > 0) {
        found.matrix.translate(Vec2(source.length(element, "x"), source.length(element, "y")));
    }
    if (tag == "svg") {
        found.matrix = found.matrix * viewport_of(source, element);
    }
    if (drawn.contains(tag)) {
        shapes.push_back(found);
    }
    for (const pugi::xml_node child : element.children()) {
        found.element = child;
        find_shapes(shapes, source, found, id, depth + 1);
    }
}

Drawn choose_shape(const Source& source, const std::vector<Drawn>& all, const std::string& id) {
    auto chosen =
        filtered(all, [&](const Drawn& shape) { return id.empty() || shape.is_asked_for; });
    // A frame's background is a rectangle, so any other shape comes before one.
    const auto rank = [](const Drawn& shape) {
        return std::pair(shape.shows, tag_of(shape.element) != "rect");
    };
    if (!chosen.empty()) {
        const auto best = rank(std::ranges::max(chosen, {}, rank));
        std::erase_if(chosen, [&](const Drawn& shape) { return rank(shape) != best; });
    }
    if (chosen.size() == 1) {
        return chosen.front();
    }
    if (all.empty()) {
        fail("it has no path. In the editor, convert the object to a path");
    }
    constexpr std::size_t most_listed = 30;
    const std::span<const Drawn> listed = chosen.empty() ? all : chosen;
    const auto names =
        mapped(listed.first(std::min(listed.size(), most_listed)), [&](const Drawn& shape) {
            return fmt::format("{} ({})", shape.name.empty() ? "no ID" : "#" + shape.name,
                               source.line_of(shape.element.name()));
        });
    fail("{}. Put an ID after the file's name, as in level.svg#track. The paths are {}",
         chosen.empty() ? fmt::format("it has no path '{}'", id)
                        : fmt::format("it has {} paths", chosen.size()),
         join(names));
}

} // namespace

std::vector<Vec2> read_svg_line(std::string text, const std::string& id, double tolerance) {
    const Source source{text, text.data()};
    if (static_cast<std::size_t>(std::ranges::count(text, '<')) > 2 * limits::nodes) {
        fail("it is past the limit of {} elements. Save the path alone", limits::nodes);
    }
    pugi::xml_document document;
    if (const pugi::xml_parse_result result = document.load_buffer_inplace(
            text.data(), text.size(), pugi::parse_escapes | pugi::parse_cdata, pugi::encoding_utf8);
        !result) {
        fail("{}: the XML is damaged or cut short: {}", source.line_of(text.data() + result.offset),
             result.description());
    }
    std::vector<Drawn> shapes;
    find_shapes(shapes, source, {document.document_element()}, id, 0);
    const Drawn shape = choose_shape(source, shapes, id);
    const auto take = [&](std::string_view& data) {
        return take_path(data, shape.matrix, tolerance);
    };
    if (tag_of(shape.element) == "path") {
        return source.read(shape.element, "d", take);
    }
    const std::string outline = outline_of(source, shape.element);
    std::string_view data = outline;
    return within(source.line_of(shape.element.name()), [&] { return take(data); });
}

} // namespace trailbake
