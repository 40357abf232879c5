#include "trailbake/anim/names.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"
#include "trailbake/import/retarget/retarget.h"

#include <set>

namespace trailbake {
namespace {

using NameKey = std::string (*)(std::string_view name);

/// Tools that forbid ":" and "." turn "mixamorig:Hand.R" into "mixamorig_Hand_R", and Maya writes
/// "." as "FBXASC046".
std::string loose_key(std::string_view name) {
    std::string key = lower_case(without_namespace(name));
    for (std::size_t at = 0; (at = key.find("fbxasc", at)) != std::string::npos;) {
        key.erase(at, std::string_view("fbxasc046").size());
    }
    if (const std::string_view prefix = "mixamorig"; key.starts_with(prefix)) {
        key.erase(0, key.find_first_not_of("0123456789", prefix.size()));
    }
    std::erase_if(key, [](char letter) { return contains(std::string_view(" ._-"), letter); });
    return key;
}

std::vector<std::vector<int>> children_of(const Rig& rig) {
    std::vector<std::vector<int>> children(rig.nodes.size());
    for (const int node : every_node(rig)) {
        if (rig.nodes[node].parent != no_node) {
            children[rig.nodes[node].parent].push_back(node);
        }
    }
    return children;
}

/// The unmatched nodes of both sides that have one name.
struct Namesakes {
    std::vector<int> nodes;
    std::vector<int> sources;
};

struct Matcher {
    const Rig& rig;
    const Rig& source;
    NodeMatch match{std::vector<int>(rig.nodes.size(), no_node)};
    std::vector<bool> taken = std::vector<bool>(source.nodes.size());
    std::vector<std::vector<int>> children = children_of(rig);
    std::vector<std::vector<int>> source_children = children_of(source);

    std::map<std::string, Namesakes> group(NameKey key, const Namesakes& among) const {
        std::map<std::string, Namesakes> groups;
        for (const int node : among.nodes) {
            if (match.sources[node] == no_node) {
                groups[key(rig.nodes[node].name)].nodes.push_back(node);
            }
        }
        for (const int node : among.sources) {
            if (!taken[node]) {
                groups[key(source.nodes[node].name)].sources.push_back(node);
            }
        }
        groups.erase("");
        return groups;
    }

    void pair_if_alone(const Namesakes& bones) {
        if (bones.nodes.size() == 1 && bones.sources.size() == 1) {
            match.sources[bones.nodes.front()] = bones.sources.front();
            taken[bones.sources.front()] = true;
        }
    }

    void pair_by(NameKey key) {
        for (auto& entry : group(key, {every_node(rig), every_node(source)})) {
            Namesakes& bones = entry.second;
            if (bones.nodes.size() > 1 || bones.sources.size() > 1) {
                std::erase_if(bones.nodes, [&](int node) { return rig.nodes[node].has_mesh; });
                std::erase_if(bones.sources, [&](int node) { return source.nodes[node].has_mesh; });
            }
            pair_if_alone(bones);
        }
        // Then among siblings. Parents come first, so a chain of namesakes resolves from its top.
        for (const int parent : every_node(rig)) {
            if (match.sources[parent] == no_node) {
                continue;
            }
            for (const auto& entry :
                 group(key, {children[parent], source_children[match.sources[parent]]})) {
                pair_if_alone(entry.second);
            }
        }
    }
};

/// Where each node sits on its parent: along the parent's axes, in metres.
std::vector<Vec3> offsets_in_metres(const Rig& rig) {
    const std::vector<Affine> pose = rest_pose(rig);
    return mapped(rig.nodes, [&](const Node& node) -> Vec3 {
        const Affine& above = node.parent == no_node ? rig.to_world : pose[node.parent];
        return node.rest.translation.cwiseProduct(axis_lengths(above));
    });
}

/// Marks an unmatched bone as in doubt if an unmatched one of the clip file sits at the same place
/// on the same parent. It was probably renamed, and would otherwise hold still unnoticed.
void doubt_renamed(Matcher& matcher) {
    constexpr double same_place = 1e-3;        // A share of the bone's offset.
    constexpr std::size_t most_siblings = 256; // More than that are scenery, not bones.
    const std::vector<Vec3> offsets = offsets_in_metres(matcher.rig);
    const std::vector<Vec3> other_offsets = offsets_in_metres(matcher.source);
    for (const int node : every_node(matcher.rig)) {
        const Node& own = matcher.rig.nodes[node];
        const Vec3& offset = offsets[node];
        const int parent = own.parent == no_node ? no_node : matcher.match.sources[own.parent];
        if (matcher.match.sources[node] != no_node || own.has_mesh || parent == no_node ||
            matcher.source_children[parent].size() > most_siblings) {
            continue;
        }
        for (const int other : matcher.source_children[parent]) {
            if (!matcher.taken[other] &&
                distance(offset, other_offsets[other]) < same_place * offset.norm()) {
                matcher.match.doubts.emplace(node, std::vector{other});
            }
        }
    }
}

NodeMatch match_names(const Rig& rig, const Rig& source, const BonePairs& given) {
    Matcher matcher{rig, source};
    for (const auto& pair : given) {
        matcher.pair_if_alone({.nodes = {pair.first}, .sources = {pair.second}});
    }
    matcher.pair_by([](std::string_view name) { return std::string(name); });
    matcher.pair_by([](std::string_view name) { return std::string(without_namespace(name)); });
    matcher.pair_by(loose_key);
    constexpr std::size_t most_listed = 8;
    for (auto& entry : matcher.group(loose_key, {every_node(rig), every_node(source)})) {
        std::vector<int>& sources = entry.second.sources;
        sources.resize(std::min(sources.size(), most_listed));
        for (const int node : entry.second.nodes) {
            matcher.match.doubts[node] = sources;
        }
    }
    std::erase_if(matcher.match.doubts, [](const auto& entry) { return entry.second.empty(); });
    doubt_renamed(matcher);
    return std::move(matcher.match);
}

/// Sketchfab makes names unique by counting: "Hips_01", "Spine_02".
Rig without_counters(Rig rig) {
    for (Node& node : rig.nodes) {
        node.name = without_counter(node.name);
    }
    return rig;
}

std::size_t count_matched(const NodeMatch& match) {
    return match.sources.size() - std::ranges::count(match.sources, no_node);
}

bool node_moves(const Clip& clip, int node) {
    const std::optional<Track> track = clip.track(node);
    return track && !track->corners.empty();
}

std::string other_names_advice() {
    return fmt::format("If only the names differ, pair them in a --bone-map file. {}",
                       other_proportions_advice);
}

[[noreturn]] void fail_in_doubt(const Rig& rig, const Rig& source, const NodeMatch& match,
                                int node) {
    const std::vector<int>& sources = match.doubts.at(node);
    std::vector<int> nodes;
    for (const auto& entry : match.doubts) {
        if (entry.second == sources) {
            nodes.push_back(entry.first);
        }
    }
    fail("the rig's {} and this file's {} do not match one to one by name. Pair them in a "
         "--bone-map file",
         list_nodes(rig, nodes), list_nodes(source, sources));
}

/// Unrelated skeletons share a few names, such as "hips" and "head". Related ones may each have
/// extra bones, but at least a third of the smaller one's are in the other.
void check_same_skeleton(const Rig& rig, const Rig& source, const NodeMatch& match) {
    const auto bones_of = [](const Rig& whole) {
        return filtered(every_node(whole), [&](int node) { return !whole.nodes[node].has_mesh; });
    };
    std::vector<int> own = bones_of(rig);
    std::vector<int> other = bones_of(source);
    const std::size_t smaller = std::min(own.size(), other.size());
    const std::size_t matched = std::erase_if(own, [&](int node) {
        return match.sources[node] != no_node || match.doubts.contains(node);
    });
    if (3 * matched < smaller) {
        const std::set<int> taken(match.sources.begin(), match.sources.end());
        std::erase_if(other, [&](int node) { return taken.contains(node); });
        fail("this is another skeleton: only {} of its bones are in the rig. It has {}; the rig "
             "has {}. {}",
             matched, list_nodes(source, other), list_nodes(rig, own), other_names_advice());
    }
}

/// Throws unless the clips move a matched node, or move nothing and some node matches. An armature
/// node that both files happen to call the same is not enough.
void check_some_match(const Rig& rig, const Scene& source, const NodeMatch& match) {
    const auto moves = [&](int node) {
        return node != no_node && std::ranges::any_of(source.clips, [&](const Clip& clip) {
                   return node_moves(clip, node);
               });
    };
    if (std::ranges::any_of(match.sources, moves)) {
        return;
    }
    if (!match.doubts.empty()) {
        fail_in_doubt(rig, source.rig, match, match.doubts.begin()->first);
    }
    const std::vector<int> others = every_node(source.rig);
    if (count_matched(match) == 0 || std::ranges::any_of(others, moves)) {
        fail("no bone that it moves is in the rig. It has {}; the rig has {}. {}",
             list_nodes(source.rig, others), list_nodes(rig, every_node(rig)),
             other_names_advice());
    }
}

std::optional<int> bone_named(const Rig& rig, std::string_view name) {
    try {
        return find_node(rig, name);
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool is_in_clips(std::span<const Scene> sources, std::string_view name) {
    const auto has_it = [&](const Scene& each) { return bone_named(each.rig, name).has_value(); };
    return std::ranges::any_of(sources, has_it);
}

void add_bone_row(std::vector<BonePairs>& pairs, const std::string& from, const std::string& to,
                  const Rig& rig, std::span<const Scene> sources) {
    if (!bone_named(rig, to) && bone_named(rig, from) && is_in_clips(sources, to)) {
        fail("'{}' is in the rig and '{}' in the clip file. Put the clip file's name first", from,
             to);
    }
    const int node = within("in the rig", [&] { return find_node(rig, to); });
    if (!is_in_clips(sources, from)) {
        within("in " + to_text(sources.front().path),
               [&] { find_node(sources.front().rig, from); });
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const Rig& source = sources[index].rig;
        const std::optional<int> other = bone_named(source, from);
        if (!other) {
            continue;
        }
        for (const auto& pair : pairs[index]) {
            if ((pair.first == node) != (pair.second == *other)) {
                fail("'{}' is in an earlier row too. Give each bone one partner",
                     pair.first == node ? rig.nodes[node].name : source.nodes[*other].name);
            }
        }
        pairs[index][node] = *other;
    }
}

} // namespace

NodeMatch match_nodes(const Rig& rig, const Scene& source, const BonePairs& given) {
    NodeMatch best = match_names(rig, source.rig, given);
    // The number in Unreal's "spine_01" is part of the name, so numbers go only if that at least
    // doubles the matches.
    std::size_t to_beat = 2 * count_matched(best) - given.size();
    if (to_beat < std::min(rig.nodes.size(), source.rig.nodes.size())) {
        const Rig plain = without_counters(rig);
        const Rig plain_source = without_counters(source.rig);
        for (const NodeMatch& match :
             {match_names(plain, source.rig, given), match_names(rig, plain_source, given),
              match_names(plain, plain_source, given)}) {
            if (count_matched(match) > to_beat) {
                to_beat = count_matched(match);
                best = match;
            }
        }
    }
    check_some_match(rig, source, best);
    check_same_skeleton(rig, source.rig, best);
    return best;
}

void check_doubt(const Rig& rig, const Rig& source, const NodeMatch& match, const Clip& clip,
                 int node) {
    const auto moves = [&](int other) { return node_moves(clip, other); };
    if (match.doubts.contains(node) && std::ranges::any_of(match.doubts.at(node), moves)) {
        fail_in_doubt(rig, source, match, node);
    }
}

std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources) {
    const auto is_bone = [&](std::string_view name) {
        return !name.empty() && (bone_named(rig, name) || is_in_clips(sources, name));
    };
    const TableLayout layout{
        "pair",
        {{{"clip", "source", "src", "from", "anim", "animation", "old"}},
         {{"rig", "target", "dest", "destination", "to", "char", "character", "new"}}},
        is_bone};
    std::vector<BonePairs> pairs(sources.size());
    const auto take = [&](std::span<const Cell> cells) {
        add_bone_row(pairs, cells[0].text, cells[1].text, rig, sources);
    };
    const std::string text = read_text_file(path);
    within(to_text(path), [&] { read_table(text, layout, take); });
    return pairs;
}

} // namespace trailbake
