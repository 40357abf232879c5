#pragma once

#include "trailbake/anim/layers.h"
#include "trailbake/core/files.h"
#include "trailbake/playback/effect.h"

namespace trailbake {

/// Of baked files and of `sample` output. It rises only when a reader must change.
constexpr int format_version = 1;

struct Samples {
    std::vector<BonePath> paths;
    std::vector<BlendReport> blends; ///< One for each clip, empty unless it is mixed.
};

/// The clips that were mixed, with their weights and phases.
Json blend_json(const BlendReport& report);

Json events_json(const Clip& clip);

Bytes write_samples_csv(const Samples& samples);

/// As schemas/samples.schema.json describes it.
Bytes write_samples_json(const Samples& samples);

} // namespace trailbake
