#include "trailbake/import/retarget/bone_map.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/core/text_table.h"

#include <array>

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

constexpr std::array clip_titles{"clip*", "source*", "src*", "from*", "anim*", "old*"};
constexpr std::array rig_titles{"rig*", "target*", "dest*", "to", "to *", "to_*", "char*", "new*"};

bool is_title(std::string_view cell, std::span<const char* const> titles) {
    const std::string lower = lower_case(cell);
    // "RightHand" is not the title "rig".
    return !lower.starts_with("right") && std::ranges::any_of(titles, [&](const char* title) {
        return matches_glob(title, lower);
    });
}

bool is_any_title(const std::string& cell) {
    return is_title(cell, clip_titles) || is_title(cell, rig_titles) ||
           is_title(cell, std::array{"*name*", "*bone*", "*joint*"});
}

/// The clip file's column and the rig's: by their titles, or else in that order.
std::array<std::size_t, 2> bone_columns(const TextTable& table) {
    const auto titled = [&](std::span<const char* const> titles) {
        const auto found = std::ranges::find_if(
            table.names, [&](const std::string& name) { return is_title(name, titles); });
        return static_cast<std::size_t>(found - table.names.begin());
    };
    const std::array columns{titled(clip_titles), titled(rig_titles)};
    if (std::max(columns[0], columns[1]) < table.names.size()) {
        return columns;
    }
    std::size_t first = 0;
    const auto is_empty = [&](const CsvRow& row) { return cell_at(row, first).empty(); };
    while (first < table.rows.front().cells.size() && std::ranges::all_of(table.rows, is_empty)) {
        ++first;
    }
    return {first, first + 1};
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
    const auto in_clips = [&](const std::string& name) {
        return std::ranges::any_of(
            sources, [&](const Scene& source) { return names_bone(source.rig, name); });
    };
    if (from.empty() || to.empty()) {
        fail("a cell is missing. Give a bone's name in the clip file, then in the rig");
    }
    if (!names_bone(rig, to) && names_bone(rig, from) && in_clips(to)) {
        fail("'{}' is in the rig and '{}' in the clip file. Put the clip file's name first", from,
             to);
    }
    const int node = within("in the rig", [&] { return find_node(rig, to); });
    if (!in_clips(from)) {
        within("in " + to_text(sources.front().path),
               [&] { find_node(sources.front().rig, from); });
    }
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const Rig& source = sources[index].rig;
        if (names_bone(source, from)) {
            add_bone_pair(pairs[index], node, find_node(source, from), rig, source);
        }
    }
}

} // namespace

std::vector<BonePairs> read_bone_map(const Path& path, const Rig& rig,
                                     std::span<const Scene> sources) {
    const auto is_bone = [&](const std::string& name) {
        return names_bone(rig, name) || std::ranges::any_of(sources, [&](const Scene& source) {
                   return names_bone(source.rig, name);
               });
    };
    // A header names no bone, and comes before any row that does.
    bool seen_bone = false;
    const auto is_header = [&](const CsvRow& row) {
        seen_bone = seen_bone || std::ranges::any_of(row.cells, is_bone);
        return !seen_bone && std::ranges::count_if(row.cells, is_any_title) >= 2;
    };
    const Bytes text = read_file(path);
    return within(to_text(path), [&] {
        const TextTable table = read_text_table(text, 2, is_header);
        const std::array<std::size_t, 2> columns = bone_columns(table);
        std::vector<BonePairs> pairs(sources.size());
        for (const CsvRow& row : table.rows) {
            within(fmt::format("line {}", row.line), [&] {
                add_bone_row(pairs, cell_at(row, columns[0]), cell_at(row, columns[1]), rig,
                             sources);
            });
        }
        return pairs;
    });
}

} // namespace trailbake
