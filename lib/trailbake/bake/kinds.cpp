#include "trailbake/bake/kinds.h"

#include "trailbake/bake/options/groups.h"

namespace trailbake {

KindRow trail_kind();
KindRow rope_kind();
KindRow sample_kind();
KindRow clip_kind();

const std::vector<KindRow>& all_kinds() {
    static const std::vector<KindRow> kinds{trail_kind(), rope_kind(), sample_kind(), clip_kind()};
    return kinds;
}

std::vector<Option> with_common_options(OptionGroups groups) {
    groups.emplace(groups.begin(), "Files", file_options());
    for (auto group : {std::pair("Motion", motion_options()), {"Blending", blend_options()}}) {
        for (Option& option : group.second) {
            option.poses = true;
        }
        groups.push_back(std::move(group));
    }
    groups.emplace_back("Accuracy and smoothing", smoothing_options());
    std::vector<Option> options;
    for (auto& group : groups) {
        for (Option& option : group.second) {
            options.emplace_back(std::move(option)).group = group.first;
        }
    }
    return options;
}

const KindRow& kind_row(Kind kind) {
    return *std::ranges::find(all_kinds(), kind, &KindRow::kind);
}

const Option& find_option(Kind kind, std::string_view name) {
    const KindRow& row = kind_row(kind);
    const auto found = std::ranges::find(row.options, name, &Option::name);
    if (found == row.options.end()) {
        fail("'{}' has no option --{}. The nearest are {}", row.name, name,
             nearest_names(name, names_of(row.options), 3));
    }
    return *found;
}

} // namespace trailbake
