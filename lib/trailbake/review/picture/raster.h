#pragma once

#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// Draws one moment on a dark ground, anti-aliased. `wireframe` adds the subject's edges.
/// Like a browser, it blends in sRGB.
Image render(const Moment& moment, const Camera& camera, int width, int height, bool wireframe);

} // namespace trailbake
