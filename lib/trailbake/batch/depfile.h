#pragma once

#include "trailbake/core/files.h"

#include <set>
#include <vector>

namespace trailbake {

/// A rule that Make and Ninja both read, and an empty rule for each dependency, so that deleting
/// one does not stop Make. Throws for a path that the syntax cannot hold as plain text.
std::string format_depfile(const std::vector<Path>& targets, const std::vector<Path>& dependencies);

/// Make cannot wait for a file to appear, so each missing one gives way to the nearest folder above
/// it, whose time changes when it does.
std::vector<Path> paths_to_watch(const std::set<Path>& paths);

/// Whether a text has the form that format_depfile gives.
bool is_depfile(std::string_view text);

} // namespace trailbake
