#pragma once

#include "support/test.h"
#include "trailbake/bake/pipeline.h"
#include "trailbake/review/played.h"

#include <nlohmann/json.hpp>

namespace trailbake::test {

/// Flags as on the command line, with no quoting and one word for each: "--height 1 --loop".
/// The output is out.glb unless they name one.
Request make_request(Kind kind, const Path& input, std::string_view flags);

/// An output, read back from its bytes by the reader that shares no code with the encoders.
struct Result {
    Output output;
    PlayedFile file;

    const Json& metadata() const { return *file.metadata; }
    const Part& effect(std::string_view name = "") const;

    /// The effect's vertices in the named clip, or in the first.
    std::vector<Vec3> at(double time, std::string_view clip = "", std::string_view name = "") const;
};

/// Bakes one file. It is also kept in the build folder, where an end-to-end test validates it.
Result bake_one(Kind kind, const Path& input, std::string_view flags);

/// The same from a glTF document in memory.
Result bake_trail_of(const Json& document, std::string_view flags);

} // namespace trailbake::test
