// A game acts on a few keys of the metadata. The rest say how a file was made, and are notes.

#include "trailbake/core/text.h"
#include "trailbake/review/diff/compare.h"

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
        const std::string key =
            named ? member.value("node", member["clip"]).get<std::string>() : item.key();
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
        append(mesh.indices, {last == 0 ? 0 : last - 1, last, last});
    }
    return mesh;
}

/// Empty if the strikes are at the same times.
std::string strike_change(const Json& first, const Json& second) {
    const double frame_rate = second.value("frame_rate", 30.0);
    if (second.contains("missed") && !first.contains("missed")) {
        return "the window no longer holds the strike, which is at " +
               format_json_line(second.at("missed"));
    }
    const Both<Json> strikes{first.value("strikes", Json::array()),
                             second.value("strikes", Json::array())};
    if (strikes[0].size() != strikes[1].size()) {
        return fmt::format("strikes: {} -> {}", strikes[0].size(), strikes[1].size());
    }
    std::vector<std::string> shifts;
    for (std::size_t index = 0; index < strikes[0].size(); ++index) {
        const Json::json_pointer peak("/peak/time");
        const double frames = std::round(
            (strikes[1][index].value(peak, 0.0) - strikes[0][index].value(peak, 0.0)) * frame_rate);
        if (frames != 0) {
            shifts.push_back(fmt::format(
                "{} is {:g} {} {}",
                strikes[0].size() == 1 ? "the strike" : fmt::format("strike {}", index + 1),
                std::abs(frames), std::abs(frames) == 1 ? "frame" : "frames",
                frames > 0 ? "later" : "earlier"));
        }
    }
    return join(shifts);
}

} // namespace

void describe_strikes(std::vector<Change>& found, const FilePair& files) {
    Both<std::map<Both<std::string>, const Json*>> figures;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const BakedClip& baked : baked_clips(*files[side]->metadata)) {
            const bool is_in_pack = baked.figures->contains("node");
            figures[side][{baked.part, is_in_pack ? "" : baked.name}] = baked.figures;
        }
    }
    for (Change& change : found) {
        const Both<std::string> key{change.part, change.clip};
        if (change.distance > 0 && figures[0].contains(key) && figures[1].contains(key)) {
            change.detail = strike_change(*figures[0].at(key), *figures[1].at(key));
        }
    }
}

void compare_metadata(Comparison& found, const FilePair& files, bool with_lines) {
    Both<std::map<std::string, Json>> members;
    flatten(members[0], "", *files[0]->metadata);
    flatten(members[1], "", *files[1]->metadata);
    const bool loops = members[0]["options.loop"] == true;
    const bool game_plays = std::ranges::any_of(files, [](const PlayedFile* file) {
        return file->scene.clips.empty() || file->scene.format == "JSON";
    });
    for (const auto& [key, values] : joined(members)) {
        if (format_json_line(values[0]) == format_json_line(values[1])) {
            continue;
        }
        const Note note{"", key, {note_value(values[0]), note_value(values[1])}};
        if (game_plays && (key == "clip" || key.ends_with("options.lifetime") ||
                           key.ends_with("options.loop") || key.ends_with("windows") ||
                           key.ends_with("crescent") || (key == "duration" && loops))) {
            found.changes.push_back(
                {key == "clip" ? ChangeKind::missing : ChangeKind::timing, note_text(note)});
            continue;
        }
        found.notes.push_back(note);
        if (with_lines && (key.ends_with("centre_line") || key.ends_with("_edge"))) {
            const Both<Mesh> lines{line_mesh(values[0]), line_mesh(values[1])};
            if (!lines[0].indices.empty() && !lines[1].indices.empty()) {
                found.changes.push_back({.part = key, .distance = distance_apart(lines)});
            } else if (!lines[0].indices.empty() || !lines[1].indices.empty()) {
                found.changes.push_back({ChangeKind::missing, note_text(note)});
            }
        }
    }
}

} // namespace trailbake
