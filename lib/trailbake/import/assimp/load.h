#pragma once

#include "trailbake/anim/clip.h"

#include <memory>
#include <string_view>

struct aiNode;
struct aiNodeAnim;
struct aiScene;

namespace trailbake {

/// Has Assimp read `bytes` as the format with this extension, such as "bvh". It opens no file.
std::shared_ptr<const aiScene> load_with_assimp(std::string_view bytes, const char* extension);

/// A node's keys, joined by lerp and slerp. Assimp's times are multiplied by `seconds_per_tick`.
Track assimp_track(const aiNodeAnim& keys, double seconds_per_tick);

Transform assimp_rest(const aiNode& node);

/// `node` and all below it, parents first.
std::vector<const aiNode*> assimp_nodes(const aiNode& node);

} // namespace trailbake
