#pragma once

#include "trailbake/review/played.h"

namespace trailbake {

/// The file as one GLB that three.js loads with no decoder and no side file. Its animations keep
/// their order.
Bytes standalone_glb(const PlayedFile& file);

/// A GLB of the file's nodes, parts and clips, with four joints for each vertex. Only effects keep
/// their morph targets.
Bytes rebuilt_glb(const PlayedFile& file);

/// page.html with its script bundled in, or nothing in a build that has no HTML preview.
/// page.cmake generates the definition.
std::string page_template();

} // namespace trailbake
