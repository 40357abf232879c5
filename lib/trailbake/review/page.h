#pragma once

#include "trailbake/review/options.h"
#include "trailbake/review/played.h"

namespace trailbake {

/// One HTML page that plays the file in three.js, and needs no other file and no network.
/// Of the options, `clips` are those it offers, and one of `times` starts it paused there.
/// The meshes that `hidden` names start switched off.
/// Throws in a build that was made without Node.js.
Bytes preview_page(const PlayedFile& file, const PreviewOptions& options,
                   const std::vector<std::string>& hidden, const std::vector<std::string>& notes);

} // namespace trailbake
