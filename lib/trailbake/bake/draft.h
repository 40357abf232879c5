#pragma once

#include "trailbake/bake/kinds.h"

namespace trailbake {

/// A job whose options are read, while the rules between them are not yet checked.
struct Draft {
    Job job;
    Given given;
};

/// Sets an option from its value in a recipe. Null, false and an empty list leave it unset.
void set_option(Draft& draft, const Option& option, const Json& value);

Draft read_request(const Request& request);

/// From a C++ caller, who has given whatever is not at its default. Checks those values.
Draft read_job(const Job& job);

/// Throws, naming the flag, for an option that cannot take effect.
Job finish_job(Draft draft);

/// One for each of its weapons.
std::vector<Job> finish_request(Request request);

/// The files that a job's options name for reading, its input among them.
std::vector<Path> files_named(Job job);

/// The options that shaped the result, for its metadata. Of a file it has only the name.
Json recorded_options(const Job& job);

} // namespace trailbake
