#pragma once

#include "trailbake/write/document.h"

namespace trailbake {

/// Takes out every object marked as this owner's, with its bytes and the channels that used it,
/// and renumbers the rest, wherever in their tables they stand. Throws if something else has come
/// to depend on one of them, or if an unknown extension may hold an index that would change.
void remove_owned(GltfDocument& document, const std::string& owner);

/// For each item of a table of `source`, its index in `copy`, which differs only by effects that
/// were added or taken out. Empty for one that is gone.
using Renumbering = std::vector<std::optional<std::size_t>>;
Renumbering numbers_in_copy(const GltfJson& source, const GltfJson& copy, std::string_view table);

} // namespace trailbake
