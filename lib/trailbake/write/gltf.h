#pragma once

#include "trailbake/core/json.h"
#include "trailbake/playback/baked.h"

namespace trailbake {

/// The effect alone, as GLB if `binary` and otherwise as one self-contained glTF file.
Bytes write_gltf(const Baked& baked, const std::string& name, const Json& metadata, bool binary);

} // namespace trailbake
