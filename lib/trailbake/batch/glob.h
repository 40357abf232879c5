#pragma once

#include "trailbake/core/files.h"

#include <set>
#include <vector>

namespace trailbake {

/// The files that `pattern` matches from `folder`, sorted. `*` and `?` stay within a name, `**` is
/// any depth of folders, and none of them matches a name that starts with a dot. An extension
/// matches in any letter case. Each folder that was searched is added to `listed`.
std::vector<Path> expand_glob(const Path& folder, const Path& pattern, std::set<Path>& listed);

} // namespace trailbake
