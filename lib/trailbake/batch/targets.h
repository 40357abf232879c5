#pragma once

#include "trailbake/batch/recipe.h"

namespace trailbake {

/// One file that a recipe makes.
struct Target {
    /// Several for a pack, and for effects of different names that are embedded in one copy of a
    /// character.
    std::vector<Task> tasks;
    std::string text;     ///< Of the bakes and overrides that shaped it.
    std::set<Path> files; ///< Those that were read to plan it.
};

/// A file that must not be written, because a bake that was to embed an effect in it has failed.
struct BlockedOutput {
    std::string identity; ///< As path_identity gives it. A glob, where a name in it is unknown.
    std::string place;
};

/// The bakes that share one loaded scene, and what loading and planning them has found.
struct InputPlan {
    std::vector<const RecipeBake*> bakes;
    Context context; ///< The files of its loading, and the notes of its planning too.
    std::set<std::string> patterns; ///< Those of clip_patterns that select a clip, or might.
    std::vector<Error> failures;
    std::vector<BlockedOutput> blocked;
};

/// Plans the bakes, with their overrides. `scene` is null if it could not be loaded.
std::vector<Target> plan_targets(InputPlan& plan, const Scene* scene);

/// A bake's globs over clips and the names in its overrides, each with its place in the recipe, as
/// "bakes[0].clip: 'A*'". With a scene, only those that select a clip of it.
std::set<std::string> clip_patterns(const RecipeBake& bake, const Scene* scene = nullptr);

} // namespace trailbake
