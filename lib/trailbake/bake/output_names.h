#pragma once

#include "trailbake/bake/job.h"

namespace trailbake {

/// Whether the output's name has {clip}, so that each clip gets a file of its own.
bool writes_each_clip(const Job& job);

bool names_each_weapon(const Job& job);

/// The job with a `*` for each `field` of its output.
Job with_any(Job job, std::string_view field);

/// The job's output, with {input}, {clip} and {weapon} replaced by names that are safe as file
/// names.
Path output_path(const Job& job, const std::string& clip);

} // namespace trailbake
