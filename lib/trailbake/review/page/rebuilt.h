#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

/// A GLB of the file's nodes, parts and clips, with four joints for each vertex. Only effects keep
/// their morph targets.
Bytes rebuilt_glb(const PlayedFile& file);

} // namespace trailbake
