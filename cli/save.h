#pragma once

#include "trailbake/core/files.h"

#include <map>
#include <set>

namespace trailbake::cli {

/// Throws if `output` is one of `inputs`, under any of its names.
void refuse_to_replace(const Path& output, const std::set<Path>& inputs);

/// Throws if `save_file` would refuse what is there.
void check_writable(const Path& path);

/// Deletes what runs that were killed in `save_file` left in a folder.
void clear_temporaries(const Path& folder);

/// Creates missing folders. The file appears whole or not at all: on any failure an existing one
/// stays as it was.
void save_file(const Path& path, std::string_view bytes);

/// Saves those of the files that are not there.
void save_missing(const std::map<Path, Bytes>& files);

/// Sets the time of a file to now. It keeps its content, or is made empty.
void touch_file(const Path& path);

} // namespace trailbake::cli
