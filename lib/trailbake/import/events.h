#pragma once

#include "trailbake/import/scene.h"

#include <span>

namespace trailbake {

/// Adds the rows of a CSV or JSON file to the clips that they name. Errors give the file and line.
void add_event_file(std::vector<Clip>& clips, const Path& path);

/// Adds the `extras.events` of each glTF animation. Extras are free for any tool to fill, so a
/// list that is not ours gives no events and a note.
void add_gltf_events(Scene& scene);

/// Gives each scene that one of these Unity .meta files describes the clips that Unity cuts from
/// its takes, in place of those takes. Errors give the file and line.
void apply_unity_metas(std::span<Scene> scenes, const std::vector<Path>& metas);

} // namespace trailbake
