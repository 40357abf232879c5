#pragma once

#include "trailbake/bake/resolve.h"

namespace trailbake {

/// One clip of a bake, after all edits.
struct Performed {
    Resolved options;
    Clip clip;
    std::optional<Clip> unkeyed; ///< As it was, if it had to be keyed on frames.
    BlendReport blend;
    std::vector<std::string> sources; ///< The chosen clip, then any that are mixed with it.
    std::size_t cast = 0;             ///< The chosen clip's place in its Casting.
};

/// What goes into a kind: the motions of one effect.
struct Performance {
    const Rig& rig;
    Resolved common; ///< For the first clip, without a recipe's overrides.
    std::vector<Performed> clips;
};

/// Which clips make one effect, and with what options.
struct Casting {
    std::vector<const Clip*> clips; ///< Of the scene.
    /// Where a recipe times the clips of one file differently: a job for each clip.
    std::vector<Job> clip_jobs;
    std::vector<std::string> chosen_by; ///< The names and globs that the user gave for the clips.
    bool in_pack = false;
};

/// The clip of a projectile that has none: it loops at rest, and its trail streams behind it.
const Clip& flight_clip();

/// Resolves the job once for each clip, and makes its edits. A clip that a glob chose, and that
/// lacks an event which the job names, is left out with a note.
Performance perform(const Job& job, const Casting& casting, const Scene& scene);

} // namespace trailbake
