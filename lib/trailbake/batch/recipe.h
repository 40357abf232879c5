#pragma once

#include "trailbake/bake/job.h"

#include <set>

namespace trailbake {

/// Settings for the clips that a name or glob selects. One with no words takes the option away.
struct Override {
    std::string clips;
    Settings settings;
};

/// One entry of a recipe, for one of its inputs, with defaults and presets applied.
struct RecipeBake {
    std::string place; ///< "bakes[2]"
    Request request;   ///< Its paths start from the current folder.
    std::vector<Override> overrides;
};

struct Recipe {
    Path path;
    std::vector<RecipeBake> bakes;
    std::set<Path> folders; ///< Those that globs looked in.
};

constexpr int recipe_version = 1;

/// Reads and checks a recipe, and expands its globs over files. Errors give the place in the file.
Recipe load_recipe(const Path& path);

/// `settings` with `changes` applied.
Settings overridden(Settings settings, const Settings& changes);

/// A recipe that makes the same files as the request, if it is saved in the current folder.
std::string print_recipe(const Request& request);

} // namespace trailbake
