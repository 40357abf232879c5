#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/review/diff.h"
#include "trailbake/review/diff/parts.h"

#include <nlohmann/json.hpp>

#include <set>

namespace trailbake {
namespace {

using IndexPair = Both<std::optional<std::size_t>>;

/// Pairs equal names, in order where a name repeats. If just one is then left on each side, it
/// has been renamed.
std::vector<IndexPair> pair_names(const Both<std::vector<std::string>>& names) {
    std::multimap<std::string_view, std::size_t> unpaired;
    for (std::size_t index = 0; index < names[1].size(); ++index) {
        unpaired.emplace(names[1][index], index);
    }
    std::vector<IndexPair> pairs(names[0].size());
    std::vector<std::size_t> lone;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        pairs[index][0] = index;
        const auto found = unpaired.lower_bound(names[0][index]);
        if (found != unpaired.end() && found->first == names[0][index]) {
            pairs[index][1] = found->second;
            unpaired.erase(found);
        } else {
            lone.push_back(index);
        }
    }
    if (lone.size() == 1 && unpaired.size() == 1) {
        pairs[lone.front()][1] = unpaired.begin()->second;
        return pairs;
    }
    for (const auto& item : unpaired) {
        pairs.push_back({std::nullopt, item.second});
    }
    return pairs;
}

std::string only_in(const IndexPair& pair) {
    return pair[0] ? "is only in A" : "is only in B";
}

/// The clip that a static file was baked from, if it says.
std::string baked_clip(const PlayedFile& file) {
    const Json name = file.metadata->value("clip", Json());
    return name.is_string() ? name.get<std::string>() : "";
}

/// Reports what differs in the clips themselves, and returns those to play. Never none.
std::vector<ClipPair> compare_clips(std::vector<Change>& changes,
                                    const Both<const PlayedFile*>& files) {
    const Both<const std::vector<Clip>*> clips{&files[0]->scene.clips, &files[1]->scene.clips};
    std::vector<ClipPair> shared;
    for (const IndexPair& pair : pair_names({names_of(*clips[0]), names_of(*clips[1])})) {
        const Clip& first = pair[0] ? clips[0]->at(*pair[0]) : clips[1]->at(*pair[1]);
        if (!pair[0] || !pair[1]) {
            changes.push_back({ChangeKind::missing, "the clip " + only_in(pair), first.name});
            continue;
        }
        const Clip& second = clips[1]->at(*pair[1]);
        // A game plays an animation by its name. JSON has no animation to name.
        const auto names_clips = [](const PlayedFile* file) {
            return file->scene.gltf || file->scene.fbx;
        };
        if (first.name != second.name && std::ranges::all_of(files, names_clips)) {
            changes.push_back({ChangeKind::missing,
                               fmt::format("the clip is named '{}' in B", second.name),
                               first.name});
        }
        constexpr double duration_noise = 1e-5;
        if (std::abs(first.duration - second.duration) > duration_noise) {
            changes.push_back(
                {ChangeKind::timing,
                 fmt::format("duration: {:g} s -> {:g} s", first.duration, second.duration),
                 first.name});
        }
        shared.push_back({first.name, pair});
    }
    if (shared.empty()) {
        shared.push_back({baked_clip(*files[0])});
    }
    return shared;
}

void add_part_changes(Comparison& result, const Both<const PlayedFile*>& files,
                      const Both<const Primitive*>& parts, const std::vector<ClipPair>& clips,
                      double tolerance) {
    std::vector<Change> changes = compare_looks(parts[0]->look, parts[1]->look);
    const std::size_t first_new = result.changes.size();
    if (parts[0]->mesh.indices.empty() != parts[1]->mesh.indices.empty()) {
        changes.push_back({ChangeKind::missing, "only one has triangles"});
    } else if (!parts[0]->mesh.indices.empty()) {
        PartComparison compared = compare_parts(play_pair(files, parts, clips), tolerance);
        Change& move = compared.move;
        move.part = parts[0]->name;
        move.detail = fmt::format("moved {:.6g} mm", std::round(*move.distance * 1e7) / 1e4);
        if (*move.distance > tolerance) {
            result.changes.push_back(move);
        }
        if (*move.distance > (result.worst ? *result.worst->distance : 0)) {
            result.worst = move;
        }
        changes.insert(changes.end(), compared.changes.begin(), compared.changes.end());
    }
    result.changes.insert(result.changes.end(), changes.begin(), changes.end());
    for (std::size_t index = first_new; index < result.changes.size(); ++index) {
        result.changes[index].part = parts[0]->name;
    }
}

std::string note_value(const Json& value) {
    constexpr std::size_t longest = 80; // A rope's metadata holds whole lines of points.
    const std::string text = value.is_null() ? "" : format_json_line(value);
    return text.size() <= longest || !value.is_array() ? text
                                                       : fmt::format("{} items", value.size());
}

/// The members of an object, or the records of a list by their clips; otherwise none.
std::map<std::string, const Json*> note_members(const Json& value) {
    std::map<std::string, const Json*> members;
    if (value.is_object() || (value.is_array() && !value.empty() && value.front().is_object())) {
        for (const auto& item : value.items()) {
            const Json& member = item.value();
            const bool named =
                value.is_array() && member.contains("clip") && member.at("clip").is_string();
            members[named ? member.at("clip").get<std::string>() : item.key()] = &member;
        }
    }
    return members;
}

void add_notes(std::vector<Note>& notes, const std::string& path, const Json& first,
               const Json& second) {
    const Both<std::map<std::string, const Json*>> members{note_members(first),
                                                           note_members(second)};
    std::set<std::string> keys;
    for (const auto& side : members) {
        for (const auto& member : side) {
            keys.insert(member.first);
        }
    }
    if (keys.empty() && format_json_line(first) != format_json_line(second)) {
        notes.push_back({"", path, {note_value(first), note_value(second)}});
    }
    const Json absent;
    for (const std::string& key : keys) {
        const auto member = [&](std::size_t side) -> const Json& {
            return members[side].contains(key) ? *members[side].at(key) : absent;
        };
        add_notes(notes, path.empty() ? key : fmt::format("{}.{}", path, key), member(0),
                  member(1));
    }
}

} // namespace

Comparison compare_files(const PlayedFile& first, const PlayedFile& second, const std::string& name,
                         const DiffOptions& options) {
    const Both<const PlayedFile*> files{&first, &second};
    Comparison result{1};
    const std::vector<ClipPair> clips = compare_clips(result.changes, files);
    for (const IndexPair& pair : pair_names({names_of(first.parts), names_of(second.parts)})) {
        if (pair[0] && pair[1]) {
            add_part_changes(result, files, {&first.parts[*pair[0]], &second.parts[*pair[1]]},
                             clips, options.tolerance);
        } else {
            result.changes.push_back({ChangeKind::missing, "the mesh " + only_in(pair)});
            result.changes.back().part =
                pair[0] ? first.parts[*pair[0]].name : second.parts[*pair[1]].name;
        }
    }
    // Sections restate the mesh, so they matter only if it has not changed.
    if (result.changes.empty() && first.sections && second.sections) {
        add_part_changes(result, files, {&*first.sections, &*second.sections}, clips,
                         options.tolerance);
    }
    add_notes(result.notes, "", *first.metadata, *second.metadata);

    for (Change& change : result.changes) {
        change.file = name;
    }
    for (Note& note : result.notes) {
        note.file = name;
    }
    if (result.worst) {
        result.worst->file = name;
    }
    for (const PlayedFile* file : files) {
        for (const std::string& warning : file->warnings) {
            result.warnings.push_back(fmt::format("{}: {}", to_text(file->scene.path), warning));
        }
    }
    return result;
}

} // namespace trailbake
