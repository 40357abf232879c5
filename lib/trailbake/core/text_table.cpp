#include "trailbake/core/text_table.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/json.h"
#include "trailbake/core/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include <tuple>
#include <utility>

namespace trailbake {
namespace {

bool fills(const CsvRow& row, std::size_t columns) {
    return row.cells.size() - static_cast<std::size_t>(std::ranges::count(row.cells, "")) >=
           columns;
}

/// "#3" is how a clip or a bone is named by its number, and no comment.
bool restore_number_sign(CsvRow& row) {
    std::string& first = row.cells.front();
    const bool numbered = !first.empty() && first.find_first_not_of("0123456789") == first.npos;
    first.insert(0, numbered ? "#" : "");
    return numbered;
}

/// By the separator that fills the most rows. Of equals the first wins: a comma may be a decimal
/// mark, and a bar or a space may be part of a name.
std::vector<CsvRow> split_text_rows(std::string_view text, std::size_t columns) {
    std::vector<CsvRow> best;
    std::ptrdiff_t most = -1;
    for (const char separator : std::string_view("\t;,| ")) {
        std::vector<CsvRow> rows = split_csv(text, separator);
        for (CsvRow& row : rows) {
            row.comment = row.comment && !restore_number_sign(row);
        }
        std::erase_if(rows, [](const CsvRow& row) { return row.comment; });
        const auto full =
            std::ranges::count_if(rows, [&](const CsvRow& row) { return fills(row, columns); });
        const bool may_be_in_names = separator == '|' || separator == ' ';
        if (full > (may_be_in_names ? 2 * most : most)) {
            most = full;
            best = std::move(rows);
        }
    }
    return best;
}

TextTable read_csv_table(std::string_view text, std::size_t columns, const HeaderTest& is_header) {
    TextTable table{{}, split_text_rows(text, columns)};
    std::vector<CsvRow>& rows = table.rows;
    const auto header = std::ranges::find_if(rows, is_header);
    if (header == rows.end()) {
        // A title has one cell, and Excel's "sep=" line has no more.
        const auto data =
            std::ranges::find_if(rows, [](const CsvRow& row) { return fills(row, 2); });
        rows.erase(rows.begin(), data == rows.end() ? rows.begin() : data);
        return table;
    }
    const auto is_number = [](const std::string& cell) { return to_number(cell).has_value(); };
    for (auto row = rows.begin(); row != header; ++row) {
        if (fills(*row, 3) && std::ranges::any_of(row->cells, is_number)) {
            fail("line {}: this looks like data, but the header is below it, on line {}. Move the "
                 "header to the top",
                 row->line, header->line);
        }
    }
    const CsvRow names = *header;
    table.names.resize(names.cells.size());
    std::ranges::transform(names.cells, table.names.begin(), lower_case);
    rows.erase(rows.begin(), header + 1);
    std::erase_if(rows, [&](const CsvRow& row) { return row.cells == names.cells; });
    return table;
}

/// The line on which each value at `depth` starts, or ends if it is no object or list.
std::vector<std::size_t> json_lines(const std::string& text, int depth, const std::string& member) {
    using Step = Json::parse_event_t;
    std::istringstream stream(text);
    std::vector<std::size_t> lines;
    std::size_t line = 1;
    auto counted = text.begin();
    bool inside = depth == 1;
    const auto note = [&](int at, Step step, const Json& value) {
        if (depth > 1 && at == 1 && step == Step::key) {
            inside = value == member;
        }
        if (inside && at == depth &&
            (step == Step::object_start || step == Step::array_start || step == Step::value)) {
            const auto read =
                text.begin() + stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
            line += static_cast<std::size_t>(std::count(std::exchange(counted, read), read, '\n'));
            lines.push_back(line);
        }
        return step != Step::object_end && step != Step::array_end;
    };
    std::ignore = Json::parse(stream, note, true, true);
    return lines;
}

std::string json_cell(const Json& value) {
    if (value.is_string()) {
        return std::string(trim(value.get_ref<const std::string&>()));
    }
    return value.is_null() ? "" : value.dump();
}

/// An object's keys become the table's names.
void add_json_row(TextTable& table, const Json& item, std::size_t line) {
    if (!item.is_structured()) {
        fail("line {}: {:.60} is not a row. Write each row as an object in braces", line,
             item.dump());
    }
    CsvRow& row = table.rows.emplace_back(CsvRow{line});
    for (const auto& member : item.items()) {
        std::size_t column = row.cells.size();
        if (item.is_object()) {
            const std::string name = lower_case(trim(member.key()));
            column = static_cast<std::size_t>(std::ranges::find(table.names, name) -
                                              table.names.begin());
            table.names.resize(std::max(table.names.size(), column + 1), name);
        }
        row.cells.resize(std::max(row.cells.size(), column + 1));
        row.cells[column] = json_cell(member.value());
    }
}

TextTable read_json_table(const std::string& text) {
    const Json json = parse_json(text);
    std::vector<std::string> wrapped;
    for (const auto& member : json.items()) {
        if (json.is_object() && member.value().is_structured()) {
            wrapped.push_back(member.key());
        }
    }
    if (wrapped.size() > 1) {
        fail("line 1: both '{}' and '{}' could hold the rows. Write one list of rows", wrapped[0],
             wrapped[1]);
    }
    const Json& rows = wrapped.empty() ? json : json.at(wrapped.front());
    const std::vector<std::size_t> lines =
        wrapped.empty() ? json_lines(text, 1, "") : json_lines(text, 2, wrapped.front());
    TextTable table;
    for (const auto& item : rows.items()) {
        add_json_row(table,
                     rows.is_object() ? Json::array({item.key(), item.value()}) : item.value(),
                     lines.at(table.rows.size()));
    }
    return table;
}

bool looks_like_json(std::string_view text) {
    const bool commented = text.starts_with("//") || text.starts_with("/*");
    return text.starts_with('{') || text.starts_with('[') ||
           (commented && (text.ends_with('}') || text.ends_with(']')));
}

} // namespace

TextTable read_text_table(std::string_view text, std::size_t columns, const HeaderTest& is_header) {
    check_is_utf8_text(text);
    const std::string plain = as_utf8(without_byte_order_mark(text));
    TextTable table = looks_like_json(trim(plain)) ? read_json_table(plain)
                                                   : read_csv_table(plain, columns, is_header);
    if (table.rows.empty()) {
        fail("line 1: there are no rows of data. Add one, or leave the file out");
    }
    return table;
}

std::string cell_at(const CsvRow& row, std::size_t column) {
    return column < row.cells.size() ? row.cells[column] : "";
}

} // namespace trailbake
