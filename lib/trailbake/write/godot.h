#pragma once

#include "trailbake/core/files.h"

#include <map>

namespace trailbake {

/// The files that make Godot import `output` as it was baked, with keys at `rate`.
std::map<Path, Bytes> godot_import_files(const Path& output, double rate);

/// Throws for a name that Godot would take for an order, and import as another kind of node.
void check_godot_name(const std::string& name);

/// The add-on's mend.gd, which the build puts in.
const char* godot_mend_script();

} // namespace trailbake
