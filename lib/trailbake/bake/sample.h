#pragma once

#include "trailbake/bake/effect.h"
#include "trailbake/bake/pipeline.h"

namespace trailbake {

/// The bones' paths: CSV if `path` ends in .csv, and otherwise JSON as
/// schemas/samples.schema.json describes it.
Output sample_bones(const Job& job, const Performance& performance, const Path& path);

} // namespace trailbake
