// Pairs the clips and meshes of two files, and runs each comparison on them.

#include "trailbake/anim/motion.h"
#include "trailbake/core/context.h"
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

bool is_same_character(const Both<const PlayedFile*>& files, const Clip& first,
                       const Clip& second) {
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
    bool same = rigs[0]->nodes.size() == rigs[1]->nodes.size() &&
                rigs[0]->to_world.matrix() == rigs[1]->to_world.matrix();
    for (int node = 0; same && node < std::ssize(rigs[0]->nodes); ++node) {
        same = rigs[0]->nodes[node].of_effect || is_same(node);
    }
    return same;
}

/// Adds what differs in the clips themselves, and returns those to play. Never none.
std::vector<ClipPair> compare_clips(std::vector<Change>& found,
                                    const Both<const PlayedFile*>& files) {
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
        const Json baked_from = files[0]->metadata->value("clip", Json());
        shared.push_back({baked_from.is_string() ? baked_from.get<std::string>() : ""});
    }
    return shared;
}

/// One of `parts` may be null.
void add_part_changes(std::vector<Change>& found, const Both<const PlayedFile*>& files,
                      const Both<const Primitive*>& parts, const std::vector<ClipPair>& clips,
                      double tolerance) {
    const auto drawn = [](const Primitive* part) { return part && !part->mesh.indices.empty(); };
    std::vector<Change> own;
    if (drawn(parts[0]) && drawn(parts[1])) {
        own = compare_parts(files, parts, clips, tolerance);
        append(own, compare_materials(parts[0]->surface, parts[1]->surface));
        if (parts[0]->name != parts[1]->name) {
            own.push_back(
                {ChangeKind::missing, fmt::format("the mesh is named '{}' in B", parts[1]->name)});
        }
    } else if (drawn(parts[0]) || drawn(parts[1])) {
        own.push_back({ChangeKind::missing, only_in("mesh", drawn(parts[0]))});
    }
    for (Change& change : own) {
        change.part = (parts[0] ? parts[0] : parts[1])->name;
        found.push_back(std::move(change));
    }
}

bool fails_diff(const Change& change, double tolerance) {
    return !change.distance || *change.distance > tolerance;
}

} // namespace

void judge(Comparison& total, std::vector<Change> found, const std::string& name,
           double tolerance) {
    ++total.files;
    for (Change& change : found) {
        change.file = name;
        if (change.distance && change.detail.empty()) {
            // In steps of 0.0001 mm, which hides the rounding of floats.
            change.detail =
                fmt::format("moved {:.6g} mm", std::round(*change.distance * 1e7) / 1e4);
        }
        if (change.distance > (total.worst ? *total.worst->distance : 0)) {
            total.worst = change;
        }
        if (fails_diff(change, tolerance)) {
            total.changes.push_back(std::move(change));
        }
    }
}

void add_files(Comparison& total, const Both<const PlayedFile*>& files, const std::string& name,
               double tolerance) {
    const PlayedFile& first = *files[0];
    const PlayedFile& second = *files[1];
    std::vector<Change> found;
    const std::vector<ClipPair> clips = compare_clips(found, files);
    const std::vector<IndexPair> pairs = pair_names(first.parts, second.parts);
    std::vector<std::vector<Change>> by_part(pairs.size());
    in_parallel(pairs.size(), [&](std::size_t index) {
        const IndexPair& pair = pairs[index];
        add_part_changes(by_part[index], files,
                         {pair[0] ? &first.parts[*pair[0]] : nullptr,
                          pair[1] ? &second.parts[*pair[1]] : nullptr},
                         clips, tolerance);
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
    for (const auto& move : character) {
        found.push_back(move.second);
    }
    describe_strikes(found, files);
    // Sections and lines restate the mesh, so they matter only if it has not changed.
    const bool same = std::ranges::none_of(
        found, [&](const Change& change) { return fails_diff(change, tolerance); });
    if (same && first.sections && second.sections) {
        add_part_changes(found, files, {&*first.sections, &*second.sections}, clips, tolerance);
    }
    for (const Note& note : compare_metadata(found, files, same)) {
        total.notes.push_back({name, note.key, note.values});
    }
    judge(total, std::move(found), name, tolerance);
}

} // namespace trailbake
