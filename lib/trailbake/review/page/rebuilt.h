#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/review/played.h"

namespace trailbake {

/// As near as our own materials come.
Material material_of(const Surface& look);

/// A GLB of the file's nodes, parts and clips, with keys on each clip's frames. It has no morph
/// targets, and four joints for each vertex.
Bytes rebuilt_glb(const PlayedFile& file);

} // namespace trailbake
