#pragma once

#include "support/test.h"
#include "trailbake/bake/kinds.h"
#include "trailbake/import/import.h"
#include "trailbake/review/played.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

/// Flags as on the command line, with no quoting and one word for each: "--height 1 --loop".
/// The output is out.glb unless they name one.
Request make_request(Kind kind, const Path& input, std::string_view flags);

/// The motion that these edits make of a clip.
Prepared prepare(const Scene& scene, const Clip& clip, const MotionOptions& options);

/// An output, read back from its bytes by the reader that shares no code with the encoders.
struct Result {
    Output output;
    PlayedFile file;

    const Json& metadata() const { return *file.metadata; }
    const Primitive& effect(std::string_view name = "") const;

    /// Plays the effect in the named clip, or in the first.
    Player player(std::string_view clip = "", std::string_view name = "") const;

    /// The effect's vertices, as that player has them.
    std::vector<Vec3> at(double time, std::string_view clip = "", std::string_view name = "") const;
};

/// The world positions of each part's vertices.
std::vector<std::vector<Vec3>> pose(const PlayedFile& file, ClipIndex clip, double time);

/// Bakes one file. It is also kept in the build folder, where an end-to-end test validates it.
Result bake_one(Kind kind, const Path& input, std::string_view flags);

/// The same from a glTF document in memory.
Result bake_trail_of(const Json& document, std::string_view flags);

} // namespace trailbake::test
