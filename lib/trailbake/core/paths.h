#pragma once

#include "trailbake/core/files.h"

// One file has many spellings. These tell where it really is, whether or not it exists yet.

namespace trailbake {

/// Absolute, with no link, "." or ".." left.
Path real_path(const Path& path);

/// Equal for two paths that any common file system takes for one file.
std::string path_identity(const Path& path);

/// Without "." and "..", and still the same file: after a link, ".." does not undo the last step.
Path plain_path(const Path& path);

/// Whether `path` is really in `folder` or below it.
bool lies_within(const Path& path, const Path& folder);

} // namespace trailbake
