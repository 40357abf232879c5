#pragma once

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/pipeline.h"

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

/// Static trails of one clip and weapon each, as one file. Throws unless they share a material.
EffectFile make_pack(std::vector<EffectFile> trails);

/// Bakes the same clips with other options.
using BakeAgain = std::function<Effect(const std::function<void(Job&)>& change)>;

/// Whether a clip is within --max-error, or without that within its own gate.
bool passes(const Report& report, const Job& job);

/// Names each clip that does not pass, and offers a change of options only if that was seen to
/// pass. Empty if they all do.
std::string gate_failures(const Effect& effect, const Performance& performance,
                          const BakeAgain& bake_again);

const Report& worst_report(const Effect& effect);

/// As schemas/baked.schema.json describes it.
Json make_metadata(const Effect& effect, const Performance& performance);

/// "648 vertices, ...; worst error 1.20 mm ..."
std::string summarise(const Effect& effect, const Performance& performance);

std::string format_size(std::size_t bytes);

} // namespace trailbake
