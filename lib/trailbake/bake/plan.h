#pragma once

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/pipeline.h"
#include "trailbake/core/fail.h"

namespace trailbake {

struct SharedWork {
    Job job; ///< With the blade found.
    Baker baker;
    std::vector<Path> files_read; ///< To find the blade, besides those that the options name.
};

/// One file to make.
struct Task {
    std::shared_ptr<const SharedWork> shared;
    std::vector<const Clip*> clips; ///< Of the scene.
    Path output;                    ///< Empty for standard output.
    /// Where a recipe times the clips of one file differently: a job for each clip.
    std::vector<Job> clip_jobs;
    std::vector<std::string> chosen_by; ///< The names and globs that the user gave for the clips.
};

struct Plan {
    std::vector<Task> tasks;
    std::vector<std::string> notes; ///< For the user: clips skipped, and choices made.
};

/// The input, or an empty scene for a job that has none.
Scene load_input(const ImportOptions& options);

/// Puts the input's name, if there is one, in front of any Error that `work` throws.
template <class Work>
auto within_input(const Scene& scene, const Work& work) {
    return scene.path.empty() ? work() : within(to_text(scene.path), work);
}

/// The files that a finished job makes from its loaded input. Throws if two would have one name.
Plan make_plan(const Job& job, const Scene& scene);

/// Makes one file. Tasks of one scene can run at the same time.
Output run_task(const Task& task, const Scene& scene);

} // namespace trailbake
