#pragma once

#include "trailbake/bake/plan.h"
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

struct InputPlan {
    std::vector<Target> targets;
    std::vector<std::string> notes;
    std::vector<Error> failures; ///< Of bakes that could not be planned.
    std::vector<BlockedOutput> blocked;
};

/// Plans all the bakes of one input, with their overrides.
InputPlan plan_targets(const std::vector<const RecipeBake*>& bakes, const Scene& scene);

/// For a bake that cannot be planned. `scene` is null if its input cannot be loaded.
std::vector<BlockedOutput> blocked_outputs(const RecipeBake& bake, const Scene* scene);

/// A bake's globs over clips and the names in its overrides, each with its place in the recipe, as
/// "bakes[0].clip: 'A*'". With a scene, only those that select a clip of it.
std::set<std::string> clip_patterns(const RecipeBake& bake, const Scene* scene = nullptr);

} // namespace trailbake
