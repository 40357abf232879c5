#pragma once

#include "trailbake/bake/pipeline.h"
#include "trailbake/review/picture/camera.h"

namespace trailbake {

struct Sheet {
    Image image;
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A labelled grid of moments: a row for each clip, or the whole grid for one. A single moment,
/// as of a file that does not move, fills the picture.
Sheet contact_sheet(const PlayedFile& file, const PreviewOptions& options);

struct Film {
    Bytes gif;
    std::array<int, 2> size{};
    double speed = 0;               ///< Against real time; 0 if nothing moves.
    std::size_t clips_left_out = 0; ///< For want of room.
};

/// A looping GIF of the clips in turn, or of a turn around a file that does not move. Without a
/// size given, it is as large as 2 MB allow.
Film make_film(const PlayedFile& file, PreviewOptions options);

/// One HTML page that plays the file in three.js, and needs no other file and no network.
/// Of the options, `clips` are those it offers, and one of `times` starts it paused there.
/// The meshes that `hidden` names start switched off.
/// Throws in a build that was made without Node.js.
Bytes preview_page(const PlayedFile& file, const PreviewOptions& options,
                   const std::vector<std::string>& hidden, const std::vector<std::string>& notes);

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

/// The flags of a bake that say who stands in a preview. "input" is the character.
inline constexpr std::array stage_flags{
    "clips-from", "unit-scale",    "clips-unit-scale", "bone-map",     "meta",          "weapon",
    "bone",       "weapon-offset", "weapon-rotation",  "weapon-scale", "weapon-length", "grip"};

/// The file with its character and weapon, as one rig. The character makes the motion that each
/// clip was baked from, and what `flags` leave out is taken from the metadata. A character that has
/// no mesh shows its bones. A file that we did not bake is itself the character.
PlayedFile stage_file(PlayedFile file, const Settings& flags);

/// For each part, whether a name or glob matches it, its mesh, or a node above it. Throws for one
/// that matches nothing.
std::vector<bool> matching_parts(const PlayedFile& file, const std::vector<std::string>& patterns);

} // namespace trailbake
