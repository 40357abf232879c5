#pragma once

#include "trailbake/bake/job.h"
#include "trailbake/core/error.h"
#include "trailbake/trail/look.h"

namespace trailbake {

/// What the tasks of one request share.
struct SharedWork {
    Job job; ///< With the blade found, and frames turned into seconds.
    TrailLook look;
    /// Where a recipe times the clips of one file differently: a job for each clip of the task.
    std::vector<Job> clip_jobs;
};

/// One file to make.
struct Task {
    std::shared_ptr<const SharedWork> shared;
    std::vector<const Clip*> clips; ///< Of the scene.
    Path output;                    ///< Empty for standard output.
};

struct Plan {
    std::vector<Task> tasks;
    std::vector<std::string> notes; ///< For the user: clips skipped, and choices made.
};

/// The input, or an empty scene for a request that has none.
Scene load_input(const ImportOptions& options);

/// Puts the input's name, if there is one, in front of any Error that `work` throws.
template <class Work>
auto within_input(const Scene& scene, const Work& work) {
    return scene.path.empty() ? work() : within(to_text(scene.path), work);
}

/// The files that a request makes from its loaded input. Throws if two would have one name.
Plan make_plan(const Request& request, const Scene& scene);

/// The files that a request's options name for reading, its input among them.
std::vector<Path> files_named(const Request& request);

} // namespace trailbake
