#pragma once

#include "support/test.h"
#include "trailbake/playback/baked.h"
#include "trailbake/review/played.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

/// A surface by formula. Both parameters run from 0 to 1.
using StripSurface = std::function<Vec3(double u, double v)>;

/// The unit square in the XY plane.
Vec3 flat_square(double u, double v);

/// A quarter turn about Z, from radius 0.5 to radius 1.
Vec3 quarter_ring(double u, double v);

/// A static strip of `spans` quads, whose UVs are the surface's parameters.
Baked make_strip(int spans, const StripSurface& surface = flat_square);

/// The same, morphed through `frames` + 1 even frames of one second, in a clip named "go".
Baked make_moving_strip(int spans, int frames,
                        const std::function<StripSurface(double time)>& surface);

PlayedFile through_glb(const Baked& baked, const Json& metadata = Json::object());
PlayedFile through_json(const Baked& baked);

} // namespace trailbake::test
