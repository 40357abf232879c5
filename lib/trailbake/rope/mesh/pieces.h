#pragma once

#include "trailbake/mesh/mesh.h"
#include "trailbake/rope/options.h"

namespace trailbake::rope {

/// The rigid meshes of --end and --link, in a row's frame: +Y runs along the rope. Each has every
/// attribute that a rope has, with its materials' colours in its vertices, or is empty.
struct Pieces {
    Mesh end;
    Mesh link; ///< It joins the origin to (0, link_spacing, 0).
    double link_spacing = 0;
};

Pieces read_pieces(const RopeOptions& options);

} // namespace trailbake::rope
