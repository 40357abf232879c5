#pragma once

#include "trailbake/mesh/material.h"
#include "trailbake/mesh/mesh.h"
#include "trailbake/write/fbx/builder.h"

namespace trailbake::fbx {

/// Each vertex is one control point, in the same order.
/// `to_file` may only turn, mirror and scale evenly.
Id add_geometry(Builder& file, const Mesh& mesh, const Affine& to_file, const std::string& name);

/// With its texture inside the file.
Id add_material(Builder& file, const Material& material, const std::string& effect);

} // namespace trailbake::fbx
