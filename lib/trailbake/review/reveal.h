#pragma once

#include "trailbake/core/time.h"
#include "trailbake/review/played.h"

// A static trail, as the players in lib/players show it.

namespace trailbake {

struct Reveal {
    std::string clip;
    Curve lifetime;
    double period = 0; ///< Of a clip that loops.
    bool is_tiled = false;
    double pivot = 1;
    Span births;
    std::vector<Curve> strokes; ///< Of a crescent: each one's u over its births.
};

/// Gives each static trail its Reveal, and a clip to play in. Of a pack it keeps one weapon: that
/// of this name, or else the first.
PlayedFile with_reveals(PlayedFile file, const std::string& weapon = "");

/// What shows at one time of the clip.
struct Revealed {
    Span births;
    /// The place in the texture for a point of the mesh, and then its opacity.
    std::function<Vec3(const Vec2& uv, double birth)> look;
};

Revealed revealed_at(const Reveal& reveal, double time);

} // namespace trailbake
