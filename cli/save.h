#pragma once

#include "trailbake/core/files.h"

#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace trailbake::cli {

/// Throws if `output` is one of `inputs`, under any of its names.
void refuse_to_replace(const Path& output, std::span<const Path> inputs);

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

/// Keeps bytes out of memory, in a file that has no name and so goes when the process does.
class Spool {
public:
    /// Returns the way to get the bytes back while this spool lives. Any thread may call either.
    std::function<Bytes()> keep(const Bytes& bytes);

private:
    std::mutex mutex;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
};

} // namespace trailbake::cli
