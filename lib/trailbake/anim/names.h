#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/anim/rig.h"

#include <string_view>

namespace trailbake {

/// "mixamorig:Hips" and "Rig|Hips" are both "Hips".
std::string_view without_namespace(std::string_view name);

/// Some exporters number every bone: "LeftArm_09" is "LeftArm".
std::string without_counter(const std::string& name);

/// The names from the top node down, joined by "/".
std::string node_path(const Rig& rig, int node);

/// Finds a node by its exact name; else by "#number"; else by the end of its path; else without
/// namespaces. Throws, with names to use, if there is none or more than one.
int find_node(const Rig& rig, std::string_view name);

/// The shortest text for which find_node gives `node`.
std::string node_address(const Rig& rig, int node);

/// The first few addresses, each in quotes: for error messages.
std::string list_nodes(const Rig& rig, const std::vector<int>& nodes);

/// Finds a clip by its exact name; else by "#index"; else by an alias or without its namespace.
const Clip& find_clip(const std::vector<Clip>& clips, std::string_view name);

/// "Slash@0.2:0.6" as "Slash" and "0.2:0.6". The second is empty if the text has no range, or if
/// all of it names a clip.
std::pair<std::string_view, std::string_view> split_clip_range(const std::vector<Clip>& clips,
                                                               std::string_view text);

/// The clips that the names and globs select, each once. With no pattern, the only borrowed
/// clip, or else the only clip. Throws if a pattern selects nothing.
std::vector<const Clip*> select_clips(const std::vector<Clip>& clips,
                                      const std::vector<std::string>& patterns);

/// Whether a name or glob selects `clip`.
bool selects_clip(std::string_view pattern, const Clip& clip);
bool selects_any(std::string_view pattern, const std::vector<Clip>& clips);

} // namespace trailbake
