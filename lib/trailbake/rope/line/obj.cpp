// The lines of an OBJ file. Assimp reads them too, but cannot say where a file is damaged.

#include "trailbake/core/text.h"
#include "trailbake/rope/line/points.h"

#include <map>

namespace trailbake {
namespace {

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
        std::string names;
        for (const auto& each : objects) {
            names += " #" + each.first;
        }
        fail("put one of its lines after the file's name:{:.600}", names);
    }
    return mapped(chained(object.empty() ? objects.begin()->second : objects[object]),
                  [&](std::size_t vertex) { return points[vertex]; });
}

} // namespace trailbake
