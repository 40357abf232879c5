#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trailbake {

struct CsvRow {
    std::size_t line = 0;           ///< Where the row starts, from 1.
    std::vector<std::string> cells; ///< Trimmed, without their quotes. At least one is not empty.
    bool comment = false;           ///< The line began with # or //, which the cells leave out.
};

/// Splits text into rows and cells, as RFC 4180 does but with any line ending. If the separator
/// is a space, a run of them counts as one. Throws for a quote that is never closed.
std::vector<CsvRow> split_csv(std::string_view text, char separator);

/// Whether a cell starts with what a spreadsheet shows for a failed formula, such as #N/A.
bool is_spreadsheet_error(std::string_view cell);

} // namespace trailbake
