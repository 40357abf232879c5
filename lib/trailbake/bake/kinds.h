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

} // namespace trailbake
