#pragma once

#include "trailbake/rope/path.h"

namespace trailbake::rope {

/// The frames, +Y along the rope, of rigid rings or links at these parameters of a pose.
///
/// Rings that stand square to a line cross where it bends more tightly than their radius. So such
/// a bend is first spread over its neighbours, as a real rope's is, and the length is kept.
/// `blended` says that a skin mixes these frames for rings between them, which also bounds the
/// turn from one to the next. With `pinned`, the far end stays where it is.
std::vector<Transform> bent_frames(const Pose& pose, std::span<const double> parameters,
                                   const Shape& shape, bool blended, bool pinned);

/// Draws the frames toward the first until the rope has this share of its size.
void shrink_frames(std::span<Transform> frames, double size);

/// The factor by which a flat ribbon with sharp corners widens into a miter. Otherwise 1.
double miter_scale(const Vec3& leg, const Vec3& tangent, const Shape& shape);

} // namespace trailbake::rope
