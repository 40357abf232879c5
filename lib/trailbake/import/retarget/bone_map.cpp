#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"
#include "trailbake/import/retarget/retarget.h"

namespace trailbake {
namespace {

bool names_bone(const Rig& rig, std::string_view name) {
    try {
        find_node(rig, name);
        return true;
    } catch (const Error&) {
        return false;
    }
}

bool is_in_clips(std::span<const Scene> sources, std::string_view name) {
    return std::ranges::any_of(sources,
                               [&](const Scene& each) { return names_bone(each.rig, name); });
}

void add_bone_pair(BonePairs& pairs, int node, int other, const Rig& rig, const Rig& source) {
    for (const auto& pair : pairs) {
        if ((pair.first == node) != (pair.second == other)) {
            fail("'{}' is in an earlier row too. Give each bone one partner",
                 pair.first == node ? rig.nodes[node].name : source.nodes[other].name);
        }
    }
    pairs[node] = other;
}

void add_bone_row(std::vector<BonePairs>& pairs, const std::string& from, const std::string& to,
                  const Rig& rig, std::span<const Scene> sources) {
    if (!names_bone(rig, to) && names_bone(rig, from) && is_in_clips(sources, to)) {
        fail("'{}' is in the rig and '{}' in the clip file. Put the clip file's name first", from,
             to);
    }
    const int node = within("in the rig", [&] { return find_node(rig, to); });
    if (!is_in_clips(sources, from)) {
        within("in " + to_text(sources.front().path),
               [&] { find_node(sources.front().rig, from); });
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        if (const Rig& source = sources[index].rig; names_bone(source, from)) {
            add_bone_pair(pairs[index], node, find_node(source, from), rig, source);
        }
    }
}

} // namespace

std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources) {
    const auto is_bone = [&](std::string_view name) {
        return !name.empty() && (names_bone(rig, name) || is_in_clips(sources, name));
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
