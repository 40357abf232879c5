#pragma once

#include "trailbake/rope/line/strand.h"
#include "trailbake/rope/rope.h"

namespace trailbake::rope {

/// The centre line in every clip: turned the way it faces, jagged if asked, and in metres in the
/// output's space.
struct CentreLines {
    std::vector<Strand> strands;
    std::vector<Clip> clips; ///< One for each strand.
    Pose bind;               ///< Along which the texture, the widths and the jags are laid.
    bool faces = false;      ///< As in a Shape.
};

/// The node that an embedded rope hangs from, or that the skin of any other follows.
int bone_of(const RopeRequest& request);

/// Reads the points, if there are any, and takes their widths into `options`, which the result
/// refers to.
CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              const Pieces& pieces, std::span<const Clip> clips);

} // namespace trailbake::rope
