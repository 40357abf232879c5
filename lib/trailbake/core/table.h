#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace trailbake {

struct NumberRow {
    std::size_t line = 0;       ///< In the file, from 1.
    std::vector<double> values; ///< One for each column.
};

struct NumberTable {
    /// In lower case, one for each column; none if there is no header. A name may be empty.
    std::vector<std::string> names;
    std::vector<NumberRow> rows; ///< At least one, all of one width.
};

/// The column that one of `words` names: "position x (mm)" is x. One that is named just so, but for
/// its unit, wins over such as "normal x". Throws if two are as likely.
std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::initializer_list<std::string_view> words);

/// What a column's name has in brackets, or else its last word if it has several.
std::string column_unit(std::string_view name);

/// Reads two or more columns of numbers from CSV as spreadsheets save it: with any usual
/// separator, decimal commas, percentages, quotes, comments and a title. Empty rows and columns
/// are left out, and so are columns of text under a header.
/// Never drops a row of data: throws, naming the line, for whatever is unreadable or ambiguous.
NumberTable read_number_table(std::string_view text);

} // namespace trailbake
