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
std::string strike_change(const Json& first, const Json& second, double frame_rate) {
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

void describe_strikes(std::vector<Change>& found, const Both<const PlayedFile*>& files) {
    Both<std::map<Both<std::string>, BakedClip>> clips;
    for (std::size_t side = 0; side < 2; ++side) {
        for (const BakedClip& baked : baked_clips(*files[side]->metadata)) {
            const bool is_in_pack = baked.figures->contains("node");
            clips[side][{part_name(baked), is_in_pack ? "" : baked.name}] = baked;
        }
    }
    for (Change& change : found) {
        const Both<std::string> key{change.part, change.clip};
        if (change.distance > 0 && clips[0].contains(key) && clips[1].contains(key)) {
            const BakedClip& second = clips[1].at(key);
            change.detail = strike_change(*clips[0].at(key).figures, *second.figures,
                                          second.figures->value("frame_rate", 30.0));
        }
    }
}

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
        if (game_plays && (key == "clip" || key.ends_with("options.lifetime") ||
                           key.ends_with("options.loop") || key.ends_with("windows") ||
                           key.ends_with("crescent") || (key == "duration" && loops))) {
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
