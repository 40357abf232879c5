#pragma once

#include "trailbake/review/picture/camera.h"

namespace trailbake {

/// Draws one moment, anti-aliased, with a halo around what glows. Of the options it takes the
/// background and the wireframe. Like a browser, it blends in sRGB.
Image render(const Moment& moment, const Camera& camera, int width, int height,
             const PreviewOptions& options);

} // namespace trailbake
