#pragma once

#include "trailbake/review/diff.h"

namespace trailbake {

/// Markdown for a code review, and its pictures. Each is a path with its bytes, the Markdown last.
/// `first` and `second` are what was compared.
std::vector<std::pair<Path, Bytes>> diff_report(const Comparison& comparison, const Path& first,
                                                const Path& second, const Path& report,
                                                const DiffOptions& options);

/// The pictures of the report at this path, by its `text`; empty unless that is as we wrote it.
std::optional<std::vector<Path>> report_pictures(const Path& report, std::string_view text);

} // namespace trailbake
