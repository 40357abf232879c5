#pragma once

#include "trailbake/trail/emission.h"

namespace trailbake {

// The spline-skinned strip. Joint 0 is the head, exactly on the blade, and moves the first row
// alone. The others are the control points of a cubic B-spline over age, and each row has that
// spline's weights, so an engine's own skinning draws many smooth rows from few joints.

/// The joints of a skin that are not one for each span: head, bounds, and a B-spline's extra three.
constexpr int joints_besides_spans = 5;

/// The spans for `--joints`, or by default as many as keep a joint for every 8 ms of lifetime.
std::size_t strip_spans(const PlaybackOptions& playback, const Timing& timing);

/// The mesh and the joints. They rest, hidden, on the blade at the start of `first`.
Baked skinned_strip(const Emission& first, std::size_t spans);

Animation animate_skinned_strip(const Baked& strip, const Emission& emission, double tolerance);

} // namespace trailbake
