#pragma once

#include "trailbake/curve/smoothing.h"
#include "trailbake/rope/options.h"
#include "trailbake/rope/strand.h"

namespace trailbake::rope {

/// Points along the strand's spline, each pushed aside by noise that is fixed to the rope.
/// The ends stay. With `flat`, every push is at a right angle to the poses' normal.
/// `bind` is the pose along which the jags are spaced.
Strand with_noise(Strand strand, const Pose& bind, const RopeOptions& options,
                  const SmoothOptions& smooth, bool flat);

} // namespace trailbake::rope
