#pragma once

#include "trailbake/import/options.h"
#include "trailbake/import/scene.h"

namespace trailbake {

/// Reads a rig and its clips. Errors name the file.
Scene load_scene(const ImportOptions& options);

/// The same for one file's content. `path` gives the format and locates side files.
Scene read_scene(Bytes bytes, const Path& path);

/// `path` locates side files, and names a clip that has no name. Errors do not name it.
using SceneReader = Scene(Bytes&& bytes, const Path& path);

SceneReader read_gltf_scene;    ///< glTF or GLB. Images are never opened.
SceneReader read_fbx_scene;     ///< FBX 7. Curves are decoded, and checked, only on demand.
SceneReader read_bvh_scene;     ///< As +Y up, with one clip.
SceneReader read_collada_scene; ///< With LINEAR keys, as baked or sampled exports have.
SceneReader read_mesh_scene;    ///< OBJ, PLY or STL, as metres with +Y up. It has no clip.

} // namespace trailbake
