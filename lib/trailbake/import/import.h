#pragma once

#include "trailbake/import/options.h"
#include "trailbake/import/scene.h"

#include <span>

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

/// Adds the rows of a CSV or JSON file to the clips that they name. Errors give the file and line.
void add_event_file(std::vector<Clip>& clips, const Path& path);

/// Adds the `extras.events` of each glTF animation. Extras are free for any tool to fill, so a
/// list that is not ours gives no events and a note.
void add_gltf_events(Scene& scene);

/// Gives each scene that one of these Unity .meta files describes the clips that Unity cuts from
/// its takes, in place of those takes. Errors give the file and line.
void apply_unity_metas(std::span<Scene> scenes, const std::vector<Path>& metas);

} // namespace trailbake
