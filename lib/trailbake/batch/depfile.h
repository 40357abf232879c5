#pragma once

#include "trailbake/core/files.h"

#include <vector>

namespace trailbake {

/// A rule that Make and Ninja both read, and an empty rule for each dependency, so that deleting
/// one does not stop Make. Throws for a path that the syntax cannot hold as plain text.
std::string format_depfile(const std::vector<Path>& targets, const std::vector<Path>& dependencies);

} // namespace trailbake
