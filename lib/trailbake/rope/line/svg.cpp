// Finds one shape in an SVG document, and where it lies on the page.

#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"
#include "trailbake/rope/line/points.h"
#include "trailbake/rope/line/svg_path.h"

#include <pugixml.hpp>

#include <map>
#include <set>

namespace trailbake {
namespace svg {
namespace {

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
    found.shows = found.shows && (drawn.contains(tag) || groups.contains(tag)) &&
                  style.find("display:none") == style.npos &&
                  std::string_view(element.attribute("display").value()) != "none";
    if (drawn.contains(tag) || groups.contains(tag)) {
        found.matrix = found.matrix * source.read(element, "transform", take_transform);
    }
    if (tag == "svg") {
        found.matrix.translate(depth > 0
                                   ? Vec2(source.length(element, "x"), source.length(element, "y"))
                                   : Vec2::Zero());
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
    std::vector<Drawn> chosen = all;
    std::erase_if(chosen, [&](const Drawn& shape) { return !id.empty() && !shape.is_asked_for; });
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
} // namespace svg

std::vector<Vec2> read_svg_line(std::string text, const std::string& id, double tolerance) {
    const svg::Source source{text, text.data()};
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
    std::vector<svg::Drawn> shapes;
    find_shapes(shapes, source, {document.document_element()}, id, 0);
    const svg::Drawn shape = choose_shape(source, shapes, id);
    const auto take = [&](std::string_view& data) {
        return svg::take_path(data, shape.matrix, tolerance);
    };
    if (svg::tag_of(shape.element) == "path") {
        return source.read(shape.element, "d", take);
    }
    const std::string outline = outline_of(source, shape.element);
    std::string_view data = outline;
    return within(source.line_of(shape.element.name()), [&] { return take(data); });
}

} // namespace trailbake
