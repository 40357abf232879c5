#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

#include <array>

namespace trailbake {
namespace {

struct CsvCursor {
    std::string_view rest;
    char separator = ',';
    std::size_t line = 1;

    bool take(std::string_view start) {
        const bool found = rest.starts_with(start);
        rest.remove_prefix(found ? start.size() : 0);
        return found;
    }

    std::string_view take_until(std::string_view stops) {
        const std::string_view taken = rest.substr(0, rest.find_first_of(stops));
        rest.remove_prefix(taken.size());
        return taken;
    }

    bool take_line_end() {
        const bool found = take("\r\n") || take("\n") || take("\r");
        line += found ? 1 : 0;
        return found;
    }

    void skip_spaces() { rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size())); }
};

/// Starts after the opening quote.
std::string take_quoted(CsvCursor& cursor) {
    const std::size_t first_line = cursor.line;
    std::string cell;
    for (;;) {
        cell += cursor.take_until("\"\r\n");
        if (cursor.take_line_end()) {
            cell += ' ';
        } else if (cursor.take("\"\"")) {
            cell += '"';
        } else if (cursor.take("\"")) {
            return cell;
        } else {
            fail("line {}: a quote is never closed. Close or remove it", first_line);
        }
    }
}

std::string take_cell(CsvCursor& cursor, bool allow_quotes) {
    cursor.skip_spaces();
    std::string cell = allow_quotes && cursor.take("\"") ? take_quoted(cursor) : "";
    cell += cursor.take_until(std::string{cursor.separator, '\r', '\n'});
    return std::string(trim(cell));
}

/// A lone # is the name of a column of row numbers.
bool take_comment_mark(CsvCursor& cursor) {
    const bool is_cell =
        is_spreadsheet_error(cursor.rest) ||
        (cursor.separator != ' ' && cursor.rest.starts_with(std::string{'#', cursor.separator}));
    return !is_cell && (cursor.take("#") || cursor.take("//"));
}

} // namespace

std::vector<CsvRow> split_csv(std::string_view text, char separator) {
    CsvCursor cursor{text, separator};
    std::vector<CsvRow> rows;
    while (!cursor.rest.empty()) {
        cursor.skip_spaces();
        CsvRow row{.line = cursor.line, .comment = take_comment_mark(cursor)};
        do {
            row.cells.push_back(take_cell(cursor, !row.comment));
        } while (cursor.take({&separator, 1}));
        cursor.take_line_end();
        if (!std::ranges::all_of(row.cells, &std::string::empty)) {
            rows.push_back(std::move(row));
        }
    }
    return rows;
}

bool is_spreadsheet_error(std::string_view cell) {
    constexpr std::array errors{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!"};
    return std::ranges::any_of(errors, [&](const char* error) { return cell.starts_with(error); });
}

} // namespace trailbake
