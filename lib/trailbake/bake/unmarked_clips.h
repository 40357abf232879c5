#pragma once

#include "trailbake/bake/plan.h"

namespace trailbake {

/// The task without each clip that a glob chose and that lacks an event which the job names. Each
/// gets a note. Throws, with the events that exist, for one that no clip of the scene has.
Task without_unmarked_clips(const Task& task, const Scene& scene, std::vector<std::string>& notes);

} // namespace trailbake
