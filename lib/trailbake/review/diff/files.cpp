// Pairs the files of two folders, and the clips and meshes of two files, and runs each comparison.

#include "trailbake/anim/motion.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

using IndexPair = Both<std::optional<std::size_t>>;

/// Pairs equal names, in order where a name repeats. Two lists of one item pair whatever its name.
template <class Items>
std::vector<IndexPair> pair_names(const Items& first, const Items& second) {
    if (first.size() == 1 && second.size() == 1) {
        return {IndexPair{0, 0}};
    }
    std::vector<IndexPair> pairs(first.size());
    std::multimap<std::string_view, std::size_t> unpaired;
    for (std::size_t index = 0; index < first.size(); ++index) {
        pairs[index][0] = index;
        unpaired.emplace(first[index].name, index);
    }
    for (std::size_t index = 0; index < second.size(); ++index) {
        const auto found = unpaired.lower_bound(second[index].name);
        if (found != unpaired.end() && found->first == second[index].name) {
            pairs[unpaired.extract(found).mapped()][1] = index;
        } else {
            pairs.push_back({std::nullopt, index});
        }
    }
    return pairs;
}

bool is_same_character(const FilePair& files, const Clip& first, const Clip& second) {
    const Both<const Rig*> rigs{&files[0]->scene.rig, &files[1]->scene.rig};
    const auto is_same = [&](int node) {
        const Both<const Node*> nodes{&rigs[0]->nodes[node], &rigs[1]->nodes[node]};
        const Both<Track> tracks{track_or_rest(*rigs[0], first, node),
                                 track_or_rest(*rigs[1], second, node)};
        const auto agree = [&](double time) {
            return to_matrix(tracks[0].at(time)).matrix() == to_matrix(tracks[1].at(time)).matrix();
        };
        // A third of the way to each key shows how the two are joined.
        return nodes[0]->parent == nodes[1]->parent && nodes[0]->inherit == nodes[1]->inherit &&
               tracks[0].corners == tracks[1].corners && agree(0) &&
               std::ranges::adjacent_find(tracks[0].corners, [&](double from, double to) {
                   return !agree(mix(from, to, 0.3)) || !agree(to);
               }) == tracks[0].corners.end();
    };
    return rigs[0]->nodes.size() == rigs[1]->nodes.size() &&
           rigs[0]->to_world.matrix() == rigs[1]->to_world.matrix() &&
           std::ranges::all_of(every_node(*rigs[0]), [&](int node) {
               return rigs[0]->nodes[node].of_effect || is_same(node);
           });
}

/// Adds what differs in the clips themselves, and returns those to play. Never none.
std::vector<ClipPair> compare_clips(std::vector<Change>& found, const FilePair& files) {
    const Both<const std::vector<Clip>*> clips{&files[0]->scene.clips, &files[1]->scene.clips};
    // A game plays an animation by its name, so a new name is a change. JSON has no animations.
    const bool named = files[0]->scene.format != "JSON" && files[1]->scene.format != "JSON";
    std::vector<ClipPair> shared;
    for (const IndexPair& pair : pair_names(*clips[0], *clips[1])) {
        const std::size_t side = pair[0] ? 0 : 1;
        const Clip& first = clips[side]->at(*pair[side]);
        if (!pair[0] || !pair[1]) {
            found.push_back({ChangeKind::missing, only_in("clip", side == 0), first.name});
            continue;
        }
        const Clip& second = clips[1]->at(*pair[1]);
        if (named && first.name != second.name) {
            found.push_back({ChangeKind::missing,
                             fmt::format("the clip is named '{}' in B", second.name), first.name});
        }
        if (std::abs(first.duration - second.duration) > time_noise) {
            found.push_back(
                {ChangeKind::timing,
                 fmt::format("duration: {:g} s -> {:g} s", first.duration, second.duration),
                 first.name});
        }
        shared.push_back({first.name, pair});
    }
    in_parallel(shared.size(), [&](std::size_t index) {
        const Both<ClipIndex>& own = shared[index].indices;
        shared[index].same_character =
            is_same_character(files, clips[0]->at(*own[0]), clips[1]->at(*own[1]));
    });
    if (shared.empty()) {
        shared.push_back({text_or(files[0]->metadata->value("clip", Json()))});
    }
    return shared;
}

/// One of `parts` may be null.
std::vector<Change> part_changes(const FilePair& files, const Both<const Primitive*>& parts,
                                 const std::vector<ClipPair>& clips, double tolerance) {
    const auto drawn = [](const Primitive* part) { return part && !part->mesh.indices.empty(); };
    std::vector<Change> found;
    if (drawn(parts[0]) && drawn(parts[1])) {
        found = compare_parts(files, parts, clips, tolerance);
        append(found, compare_materials(parts[0]->surface, parts[1]->surface));
        if (parts[0]->name != parts[1]->name) {
            found.push_back(
                {ChangeKind::missing, fmt::format("the mesh is named '{}' in B", parts[1]->name)});
        }
    } else if (drawn(parts[0]) || drawn(parts[1])) {
        found.push_back({ChangeKind::missing, only_in("mesh", drawn(parts[0]))});
    }
    for (Change& change : found) {
        change.part = (parts[0] ? parts[0] : parts[1])->name;
    }
    return found;
}

bool fails_diff(const Change& change, double tolerance) {
    return !change.distance || *change.distance > tolerance;
}

bool is_baked_text(std::string_view bytes, const Path& path) {
    const auto has = [&](std::string_view key) { return bytes.find(key) != bytes.npos; };
    const std::string extension = extension_of(path);
    return holds_bone_paths(bytes, path) || (extension == ".gltf" && has("\"asset\"")) ||
           (extension == ".json" && has("\"metadata\"") && has("\"mesh\""));
}

bool names_side_file(std::string_view text) {
    for (std::size_t key = 0; (key = text.find("\"uri\"", key)) != text.npos; ++key) {
        if (text.substr(key, 16).find("\"data:") == text.npos) {
            return true;
        }
    }
    return false;
}

/// Whether it is of a kind that we write. Recipes, reports and point lists are JSON or CSV too.
bool is_baked_file(const Path& path) {
    const std::string extension = extension_of(path);
    if (extension == ".json" || extension == ".csv") {
        return !std::filesystem::is_empty(path) && is_baked_text(read_file(path), path);
    }
    return extension == ".glb" || extension == ".gltf" || extension == ".vrm" ||
           extension == ".fbx";
}

/// Whether a file has the start and end of its format, and names no other file: then its bytes say
/// all that it shows.
bool stands_alone(std::string_view bytes, const Path& path) {
    if (bytes.starts_with("glTF") && bytes.size() >= 20) {
        const std::string_view json = bytes.substr(20, load<std::uint32_t>(&bytes[12]));
        return load<std::uint32_t>(&bytes[8]) == bytes.size() && !names_side_file(json);
    }
    return bytes.starts_with("Kaydara FBX") ||
           (is_baked_text(bytes, path) && !names_side_file(bytes) &&
            (extension_of(path) == ".csv" || trim(bytes).ends_with('}')));
}

/// Of the baked files in either folder: relative to it, and sorted. Hidden files and folders are
/// left out.
std::vector<std::string> baked_names(const Path& first, const Path& second) {
    std::set<std::string> names;
    for (const Path& folder : {first, second}) {
        for (auto entry = std::filesystem::recursive_directory_iterator(folder);
             entry != std::filesystem::recursive_directory_iterator(); ++entry) {
            if (to_text(entry->path().filename()).starts_with('.')) {
                entry.disable_recursion_pending();
            } else if (entry->is_regular_file() && is_baked_file(entry->path())) {
                names.insert(to_text(entry->path().lexically_relative(folder)));
            }
        }
    }
    if (names.empty()) {
        fail("neither {} nor {} holds a file that trailbake writes. Check the paths",
             to_text(first), to_text(second));
    }
    return {names.begin(), names.end()};
}

Comparison compare_files_at(const Both<Path>& paths, double tolerance) {
    const bool in_first = std::filesystem::exists(paths[0]);
    if (!in_first || !std::filesystem::exists(paths[1])) {
        return {.changes = {{ChangeKind::missing, only_in("file", in_first)}}};
    }
    const Both<Bytes> bytes{read_file(paths[0]), read_file(paths[1])};
    if (bytes[0] == bytes[1] && stands_alone(bytes[0], paths[0])) {
        return {};
    }
    if (holds_bone_paths(bytes[0], paths[0]) || holds_bone_paths(bytes[1], paths[1]) ||
        extension_of(paths[0]) == ".csv") {
        return {.changes = compare_bone_paths(bytes, paths)};
    }
    Both<PlayedFile> files;
    Both<Context> read;
    in_parallel(2, [&](std::size_t side) {
        in_context(read[side], [&] { files[side] = read_played_file(bytes[side], paths[side]); });
    });
    Comparison found = compare_played({&files.front(), &files.back()}, tolerance);
    for (const std::size_t side : {0, 1}) {
        for (const std::string& text : read[side].notes) {
            found.warnings.push_back(fmt::format("{}: {}", to_text(paths[side]), text));
        }
    }
    return found;
}

} // namespace

void judge(Comparison& total, Comparison found, const std::string& name, double tolerance) {
    ++total.files;
    append(total.warnings, found.warnings);
    for (const Note& note : found.notes) {
        total.notes.push_back({name, note.key, note.values});
    }
    for (Change& change : found.changes) {
        change.file = name;
        if (change.distance > (total.worst ? *total.worst->distance : 0)) {
            total.worst = change;
        }
        if (fails_diff(change, tolerance)) {
            total.changes.push_back(std::move(change));
        }
    }
}

Comparison compare_played(const FilePair& files, double tolerance) {
    const PlayedFile& first = *files[0];
    const PlayedFile& second = *files[1];
    Comparison comparison;
    std::vector<Change>& found = comparison.changes;
    const std::vector<ClipPair> clips = compare_clips(found, files);
    const std::vector<IndexPair> pairs = pair_names(first.parts, second.parts);
    // One part has most of the work, and its clips share the threads.
    auto by_part = mapped(pairs, [&](const IndexPair& pair) {
        const Both<const Primitive*> parts{pair[0] ? &first.parts[*pair[0]] : nullptr,
                                           pair[1] ? &second.parts[*pair[1]] : nullptr};
        return part_changes(files, parts, clips, tolerance);
    });
    // A character's meshes move together, so each clip has one line for them all.
    std::map<std::string, Change> character;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
        for (Change& change : by_part[index]) {
            if (!change.distance || !is_embedded(*first.metadata) ||
                first.parts[*pairs[index][0]].effect) {
                found.push_back(std::move(change));
            } else if (change.distance > character[change.clip].distance) {
                (character[change.clip] = change).part = "the character";
            }
        }
    }
    append(found, mapped(character, [](const auto& move) { return move.second; }));
    describe_strikes(found, files);
    // Sections and lines restate the mesh, so they matter only if it has not changed.
    const bool same = std::ranges::none_of(
        found, [&](const Change& change) { return fails_diff(change, tolerance); });
    if (same && first.sections && second.sections) {
        append(found, part_changes(files, {&*first.sections, &*second.sections}, clips, tolerance));
    }
    compare_metadata(comparison, files, same);
    return comparison;
}

Comparison compare_paths(const Path& first, const Path& second, const DiffOptions& options) {
    if (!(options.tolerance >= 0)) {
        fail("--tolerance {:g} is negative. Give a length such as 0.1mm", options.tolerance);
    }
    try {
        for (const Path& path : {first, second}) {
            if (!std::filesystem::exists(path)) {
                fail("{}: there is no such file or folder. Check the path", to_text(path));
            }
        }
        const bool folders = std::filesystem::is_directory(first);
        if (folders != std::filesystem::is_directory(second)) {
            fail("{} is a folder and {} is not. Give two files or two folders",
                 to_text(folders ? first : second), to_text(folders ? second : first));
        }
        const auto names = folders ? baked_names(first, second) : std::vector{to_text(second)};
        const std::vector<Comparison> found =
            mapped_in_parallel(names, [&](const std::string& name) {
                const Both<Path> within_folders{first / to_path(name), second / to_path(name)};
                return compare_files_at(folders ? within_folders : Both<Path>{first, second},
                                        options.tolerance);
            });
        Comparison total;
        for (std::size_t index = 0; index < names.size(); ++index) {
            judge(total, found[index], names[index], options.tolerance);
        }
        return total;
    } catch (const std::filesystem::filesystem_error& error) {
        fail("{}: cannot read it: {}. Check its permissions",
             to_text(error.path1().empty() ? first : error.path1()), error.code().message());
    }
}

} // namespace trailbake
