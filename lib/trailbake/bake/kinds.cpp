#include "trailbake/bake/kinds.h"
#include "trailbake/core/text.h"

namespace trailbake {

KindRow trail_kind();
KindRow rope_kind();
KindRow sample_kind();
KindRow clip_kind();

const std::vector<KindRow>& all_kinds() {
    static const std::vector<KindRow> kinds{trail_kind(), rope_kind(), sample_kind(), clip_kind()};
    return kinds;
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
