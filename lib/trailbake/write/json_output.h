#pragma once

#include "trailbake/core/json.h"
#include "trailbake/playback/baked.h"
#include "trailbake/trail/still.h"

namespace trailbake {

/// The effect for an engine without glTF, as schemas/baked.schema.json describes it: a static mesh,
/// with a trail's `sections`, or with the frames of one morph animation.
Bytes write_json(const Baked& baked, std::span<const Section> sections, const Json& metadata);

} // namespace trailbake
