#pragma once

#include "trailbake/core/csv.h"

#include <functional>

namespace trailbake {

/// Rows of words, such as names and times, whose meaning the caller knows.
struct TextTable {
    std::vector<std::string> names; ///< In lower case. None if there is no header.
    std::vector<CsvRow> rows;       ///< At least one. A row may be shorter than the others.
};

using HeaderTest = std::function<bool(const CsvRow&)>;

/// Reads CSV as spreadsheets save it, with any usual separator, comments and a title; or JSON: a
/// list of objects or of lists, perhaps as the one list in an object, or an object of pairs.
/// A row of data fills at least `columns` cells. Throws with the line of a fault.
TextTable read_text_table(std::string_view text, std::size_t columns, const HeaderTest& is_header);

/// Empty past the row's end.
std::string cell_at(const CsvRow& row, std::size_t column);

} // namespace trailbake
