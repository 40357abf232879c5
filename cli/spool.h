#pragma once

#include "trailbake/core/files.h"

#include <cstdio>
#include <functional>
#include <memory>
#include <mutex>

namespace trailbake::cli {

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
