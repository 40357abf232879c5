#pragma once

#include "trailbake/bake/plan.h"

namespace trailbake {

/// A finished file, not yet written anywhere.
struct Output {
    Path path;
    Bytes bytes;         ///< Empty if the clips draw nothing; the notes then say why.
    std::string summary; ///< Size, counts and measured error, on one line.
    double error = 0;    ///< The worst measured, in metres.
    std::vector<std::string> notes;
    std::vector<Path> files_read; ///< Besides the scene's, and those that the options name.
};

/// Makes one file. Tasks of one scene can run at the same time.
Output run_task(const Task& task, const Scene& scene);

/// Loads, plans and runs a request on this thread: the whole library in one call.
std::vector<Output> bake(const Request& request);

} // namespace trailbake
