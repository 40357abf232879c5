// A game acts on a few keys of the metadata. The rest say how a file was made, and are notes.

#include "trailbake/core/fail.h"
#include "trailbake/review/diff/compare.h"

#include <nlohmann/json.hpp>

namespace trailbake {
namespace {

/// Adds each member by its path. A record in a list goes by its clip, and other lists stay whole.
void flatten(std::map<std::string, Json>& members, const std::string& path, const Json& value) {
    if (!value.is_object() && !(value.is_array() && !value.empty() && value[0].is_object())) {
        members[path] = value;
        return;
    }
    for (const auto& item : value.items()) {
        const Json& member = item.value();
        const bool named =
            value.is_array() && member.contains("clip") && member["clip"].is_string();
        const std::string key = named ? member["clip"].get<std::string>() : item.key();
        flatten(members, path.empty() ? key : fmt::format("{}.{}", path, key), member);
    }
}

std::string note_value(const Json& value) {
    constexpr std::size_t longest = 80; // A rope's metadata holds whole lines of points.
    const std::string text = value.is_null() ? "" : format_json_line(value);
    return text.size() <= longest || !value.is_array() ? text
                                                       : fmt::format("{} items", value.size());
}

/// A list of points as triangles of no width. It has none if the list is absent or damaged.
Mesh line_mesh(const Json& points) {
    Mesh mesh;
    for (const Json& point : points) {
        if (!point.is_array() || point.size() != 3 ||
            !std::ranges::all_of(point, &Json::is_number)) {
            return {};
        }
        const auto last = static_cast<std::uint32_t>(mesh.positions.size());
        mesh.positions.push_back(narrow(Vec3(point.get<std::array<double, 3>>().data())));
        mesh.indices.insert(mesh.indices.end(), {last == 0 ? 0 : last - 1, last, last});
    }
    return mesh;
}

} // namespace

std::vector<Note> compare_metadata(std::vector<Change>& found, const Both<const PlayedFile*>& files,
                                   bool with_lines) {
    Both<std::map<std::string, Json>> members;
    flatten(members[0], "", *files[0]->metadata);
    flatten(members[1], "", *files[1]->metadata);
    const bool loops = members[0]["options.loop"] == true;
    const bool game_plays = std::ranges::any_of(files, [](const PlayedFile* file) {
        return file->scene.clips.empty() || file->scene.format == "JSON";
    });
    std::vector<Note> notes;
    for (const auto& [key, values] : joined(members)) {
        if (format_json_line(values[0]) == format_json_line(values[1])) {
            continue;
        }
        const Note note{"", key, {note_value(values[0]), note_value(values[1])}};
        if (game_plays && (key == "clip" || key == "options.lifetime" || key == "options.loop" ||
                           key == "windows" || (key == "duration" && loops))) {
            found.push_back(
                {key == "clip" ? ChangeKind::missing : ChangeKind::timing, note_text(note)});
            continue;
        }
        notes.push_back(note);
        if (with_lines && (key.ends_with("centre_line") || key.ends_with("_edge"))) {
            const Both<Mesh> lines{line_mesh(values[0]), line_mesh(values[1])};
            if (!lines[0].indices.empty() && !lines[1].indices.empty()) {
                found.push_back({.part = key, .distance = distance_apart(lines)});
            } else if (!lines[0].indices.empty() || !lines[1].indices.empty()) {
                found.push_back({ChangeKind::missing, note_text(note)});
            }
        }
    }
    return notes;
}

} // namespace trailbake
