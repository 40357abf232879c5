#pragma once

#include "trailbake/bake/job.h"
#include "trailbake/core/error.h"

#include <map>

namespace trailbake {

/// Options as on the command line: the words for each long name without its dashes. A flag is on
/// with one word that is empty or "true".
using Settings = std::map<std::string, std::vector<std::string>>;

/// A job as text, for a caller that has its options so.
struct Request {
    Kind kind = Kind::trail;
    Settings settings;
};

/// A finished file, not yet written anywhere.
struct Output {
    Path path;
    Bytes bytes;         ///< Empty if the clips draw nothing; the notes then say why.
    std::string summary; ///< Size, counts and measured error, on one line.
    double error = 0;    ///< The worst measured, in metres.
    std::vector<std::string> notes;
    std::vector<Path> files_read;
    std::map<std::string, std::size_t>
        counts;                   ///< Vertices, joints and the like, of all its effects.
    std::map<Path, Bytes> beside; ///< For an engine's import. Write only those that are missing.
};

/// Checks, loads and bakes: the whole library in one call. Throws an Error for bad
/// input, which names a field of the job by its flag.
std::vector<Output> bake(const Job& job);
std::vector<Output> bake(const Request& request);

} // namespace trailbake
