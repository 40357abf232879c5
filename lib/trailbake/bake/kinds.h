#pragma once

#include "trailbake/bake/options/option.h"
#include "trailbake/bake/performance.h"
#include "trailbake/bake/pipeline.h"
#include "trailbake/write/formats.h"

namespace trailbake {

/// Bakes the motion of one file. Several threads may call it at once.
using Baker = std::function<Effect(const Performance&)>;

/// What one task gives its file: an effect, all the file's bytes, or nothing.
struct Share {
    Output output;
    std::optional<EffectFile> effect;
    std::optional<Error> failure;
};

inline HostClip host_clip(const Performed& played) {
    const Job& job = played.options.job;
    return {played.clip, played.sources, job.smooth.tolerance, job.playback.key_rate};
}

/// All that differs between `trail`, `rope`, `sample` and `clip`. Each is one file of kinds/.
struct KindRow {
    Kind kind;
    const char* name;
    const char* summary;
    const char* examples;
    /// Whether a clip with no length is baked. One that is `alone` shares no file with motion, and
    /// needs no clip at all.
    enum class Poses { never, alone, always } poses;
    bool saves_file;                ///< Always, so that it can print a report.
    std::vector<Option> options;    ///< In the order of its help.
    std::vector<std::string> usual; ///< Those that most people need, which fit a screen.
    /// Checks the rules between options, and settles the defaults that depend on others.
    void (*finish)(Job&, const Given&);
    /// Does the work that all the files of a job share.
    Baker (*prepare)(const Job&);
    /// In place of `prepare`, for a kind that makes no mesh.
    Share (*make_share)(const Performance&) = nullptr;
};

const std::vector<KindRow>& all_kinds();
const KindRow& kind_row(Kind kind);

/// Throws, with the nearest names, if the kind has no such option.
const Option& find_option(Kind kind, std::string_view name);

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

// `--units px`. A bake works in metres with Y up, so pixels are converted on the way in and out.

/// Settles the defaults of a job that is in pixels, and converts it.
void finish_pixels(Job& job, const Given& given);

/// A finished job with its numbers as they were typed.
Job as_typed(Job job);

/// Converts the mesh and the figures of its metadata.
void convert_to_pixels(EffectFile& file);

} // namespace trailbake
