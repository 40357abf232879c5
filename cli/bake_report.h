#pragma once

#include "command.h"
#include "trailbake/batch/batch.h"

namespace trailbake::cli {

struct ReportFlags {
    bool check = false; ///< Nothing was written, and a baked item is one that is out of date.
    bool quiet = false;
    bool json = false;
};

/// A bar that redraws itself on a terminal, and a line for each input in a log.
decltype(BatchOptions::progress) make_progress(const ReportFlags& flags);

std::vector<std::string> all_failures(const Batch& batch);

/// As --json prints it.
std::string json_report(const Batch& batch, bool check);

/// Prints what came of a batch, with its failures last.
Status tell_user(const Batch& batch, const ReportFlags& flags);

} // namespace trailbake::cli
