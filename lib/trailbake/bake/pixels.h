#pragma once

#include "trailbake/bake/options/option.h"
#include "trailbake/write/formats.h"

// `--units px`. A bake works in metres with Y up, so pixels are converted on the way in and out.

namespace trailbake {

/// Settles the defaults of a job that is in pixels, and converts it.
void finish_pixels(Job& job, const Given& given);

/// A finished job with its numbers as they were typed.
Job as_typed(Job job);

/// Converts the mesh and the figures of its metadata.
void convert_to_pixels(EffectFile& file);

} // namespace trailbake
