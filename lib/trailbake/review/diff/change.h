#pragma once

#include <optional>
#include <string>

namespace trailbake {

enum class ChangeKind { position, uv, color, normal, material, timing, missing };

/// One way in which two files differ in what they show.
struct Change {
    ChangeKind kind = ChangeKind::position;
    std::string detail; ///< For people.
    std::string clip;   ///< Empty if the change belongs to none.
    /// When it is played or, in a static trail, when the vertex was born.
    std::optional<double> time;
    std::optional<double> distance; ///< Metres, for a position.
    std::string part;
    std::string file;
};

} // namespace trailbake
