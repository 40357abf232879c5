#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/import/gltf/file.h"

#include <memory>

namespace trailbake {

/// One clip for each animation, in order. Indices and key times are checked here, and key values
/// when a track is asked for. Gives the rig its properties.
std::vector<Clip> read_gltf_clips(const std::shared_ptr<const GltfFile>& file, Rig& rig);

} // namespace trailbake
