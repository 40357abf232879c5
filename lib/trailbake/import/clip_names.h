#pragma once

#include "trailbake/import/scene.h"

namespace trailbake {

/// Whether an exporter made the name up, as with "mixamo.com" and "Armature|Take 001|BaseLayer".
bool is_generic_clip_name(std::string_view name);

/// Lets "Rig|Chop_Rig" and "Rig|Chop|BaseLayer" be selected as "Chop", and a clip with a generic
/// name by the file's stem.
void add_clip_aliases(Scene& scene);

/// Names the clips of a file that is read for its clips alone. A generic name gives way to the
/// file's stem, and the stem selects the others too.
void name_borrowed_clips(Scene& scene);

/// Adds borrowed clips to a scene's own. One replaces an own clip of the same name; two that share
/// a name are told apart by the stems of their files, one for each clip.
void add_borrowed_clips(std::vector<Clip>& own, std::vector<Clip> borrowed,
                        const std::vector<std::string>& stems);

} // namespace trailbake
