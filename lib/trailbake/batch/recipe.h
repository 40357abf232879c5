#pragma once

#include "trailbake/bake/plan.h"
#include "trailbake/core/files.h"

namespace trailbake {

/// What differs for the clips that a name or glob selects.
struct Override {
    std::string clips;
    Draft values;
    std::vector<const Option*> options; ///< Those that it sets, or takes away.
    std::string text;                   ///< Changes whenever the recipe changes it.
    std::vector<Path> inputs;           ///< All that its glob matches. `values` has none.
    std::vector<Path> weapons;          ///< All that its glob matches. `values` has the first.
};

/// One entry of a recipe, for one of its inputs, with defaults and presets applied.
struct RecipeBake {
    std::string place; ///< "bakes[2]"
    Draft draft;       ///< Its paths start from the current folder.
    Job job;           ///< The draft, finished.
    std::vector<Override> overrides;
    std::string text; ///< Changes with its options, but for those that only choose files and clips.
};

struct Recipe {
    Path path;
    Bytes text;
    std::vector<RecipeBake> bakes;
    std::set<Path> globbed; ///< The files that globs found.
    std::set<Path> folders; ///< Those that globs looked in.
};

constexpr int recipe_version = 1;

/// Reads and checks a recipe, and expands its globs over files. Errors give the place in the file.
Recipe load_recipe(const Path& path);

/// Runs `work`, and puts the recipe's name and the line at fault in front of any Error it throws.
void within_recipe(const Recipe& recipe, const std::function<void()>& work);

/// The same for an error that is only reported.
std::string describe_failure(const Recipe& recipe, const Error& error);

Draft overridden(Draft draft, const Override& change);

/// The path_identity of a job's output, as a glob that stands for any clip.
std::string output_glob(const Job& job);

/// A recipe that makes the same files as the request, if it is saved in the current folder.
std::string print_recipe(const Request& request);

/// The files that `pattern` matches from `folder`, sorted. `*` and `?` stay within a name, `**` is
/// any depth of folders, and none of them matches a name that starts with a dot. An extension
/// matches in any letter case. Each folder that was searched is added to `listed`.
std::vector<Path> expand_glob(const Path& folder, const Path& pattern, std::set<Path>& listed);

/// All that a bake of any of these kinds can have.
std::vector<std::string> keys_of(std::span<const KindRow> kinds);

/// The JSON Schema of recipes, made from the option table: the text of schemas/recipe.schema.json.
std::string recipe_schema();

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
