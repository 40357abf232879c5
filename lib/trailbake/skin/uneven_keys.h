#pragma once

#include "trailbake/core/math.h"

#include <span>

namespace trailbake {

/// Godot's importer drops a key when the speed is the same on both sides of it, even where the path
/// turns there. This makes the step after each key that matters unlike the step before it, by about
/// a hundredth. The keys are evenly spaced in time, and the first and last stay.
void make_steps_uneven(std::span<Transform> keys);

} // namespace trailbake
