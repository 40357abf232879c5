#pragma once

#include "trailbake/bake/plan.h"
#include "trailbake/core/paths.h"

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

} // namespace trailbake
