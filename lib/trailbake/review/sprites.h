#pragma once

#include "trailbake/core/image.h"
#include "trailbake/review/options.h"
#include "trailbake/review/played.h"

#include <nlohmann/json.hpp>

namespace trailbake {

struct SpriteOptions {
    PreviewOptions preview; ///< Its clips and its view.
    std::array<int, 2> cell{128, 128};
    double fps = 30;
    bool pixel_art = false;
};

struct SpriteSheet {
    Image image;
    Json atlas; ///< In TexturePacker's hash format.
};

/// The frames in which a file's effects show, without its character, from one camera. Throws before
/// it draws if they do not fit an image. `image_name` is the sheet's file, as the atlas names it.
SpriteSheet make_sprites(PlayedFile file, const SpriteOptions& options, const Path& image_name);

/// Whether make_sprites wrote this atlas.
bool is_our_atlas(const Bytes& bytes);

} // namespace trailbake
