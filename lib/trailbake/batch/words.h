#pragma once

#include "trailbake/bake/options/option.h"

// Between an option's value in a recipe and its words on a command line.

namespace trailbake {

/// The kinds that a recipe can bake.
std::vector<Kind> recipe_kinds();

/// Empty for null, and for a flag that is off. Throws for a value of the wrong type.
std::vector<std::string> to_words(const Option& option, const Json& value);

/// The value that to_words turns back into these words.
Json from_words(const Option& option, const std::vector<std::string>& words);

/// Whether this word of the option is a path, to read or to write.
bool is_path(const Option& option, std::string_view word);

/// The request with each of its paths passed through `change`.
Request with_paths(Request request, const std::function<Path(const Path&)>& change);

} // namespace trailbake
