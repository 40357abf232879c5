#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"
#include "trailbake/core/files.h"

#include <map>
#include <memory>

namespace trailbake {

struct GltfFile;
namespace fbx {
struct Document;
}

/// What one input file holds for us.
struct Scene {
    Path path;
    std::string format; ///< For people: "glTF 2.0".
    double metres_per_unit = 1;
    std::string up_axis = "+Y"; ///< The file's own; `rig.to_world` converts.
    Rig rig;
    std::vector<Clip> clips;
    std::vector<Clip> stored; ///< As the file has them, before a .meta or other files replace any.
    std::shared_ptr<const GltfFile> gltf;     ///< The document, if the file is glTF.
    std::shared_ptr<const fbx::Document> fbx; ///< The document, if the file is FBX.
    bool states_unit = true;                  ///< Otherwise the unit and the up axis are guesses.
    std::size_t bytes = 0;                    ///< Of the file, with its buffers.
};

/// Replaces the scene's unit, in `rig.to_world` too.
void set_unit(Scene& scene, double metres_per_unit);

/// For formats that state no frame rate: the common one that these keys lie on.
double guess_frame_rate(const std::vector<double>& times);

/// Whether an exporter made the name up, as with "mixamo.com" and "Armature|Take 001|BaseLayer".
bool is_generic_clip_name(std::string_view name);

/// Lets "Rig|Chop_Rig" and "Rig|Chop|BaseLayer" be selected as "Chop", and a clip with a generic
/// name by the file's stem.
void add_clip_aliases(Scene& scene);

} // namespace trailbake
