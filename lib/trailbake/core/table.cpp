#include "trailbake/core/table.h"

#include "trailbake/core/csv.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

#include <algorithm>

namespace trailbake {
namespace {

/// In the order of trial. In a file with tabs, semicolons or bars, a comma is a decimal mark.
constexpr std::string_view table_separators = "\t;|, ";

/// Enough of a file to hold its title, its header and some data.
constexpr std::size_t separator_sample_bytes = 1 << 16;

/// Without a comment after it, and with typographic minus signs and spaces made plain.
std::string plain_cell(std::string_view cell) {
    // Longer than any number, and short enough to quote in a message.
    constexpr std::size_t longest = 80;
    std::string plain(cell.substr(0, cell.find(" #")));
    if (plain.size() > longest) {
        return plain.substr(0, longest) + "...";
    }
    replace_all(plain, "\xE2\x88\x92", "-"); // U+2212, the minus sign.
    replace_all(plain, "\xC2\xA0", " ");     // U+00A0, the no-break space.
    return std::string(trim(plain));
}

std::optional<double> cell_number(std::string_view cell) {
    std::string plain = plain_cell(cell);
    const bool percent = plain.ends_with('%');
    plain.resize(plain.size() - (percent ? 1 : 0));
    replace_all(plain, ",", ".");
    const std::optional<double> number = to_number(plain);
    return number && percent ? *number / 100 : number;
}

/// True also of "1.5 m" and "NaN", which must be refused and not passed over as text.
bool is_meant_as_number(std::string_view cell) {
    const std::string plain = lower_case(plain_cell(cell));
    const std::size_t first = std::min(plain.find_first_not_of("+-.,('"), plain.size());
    const std::string_view rest = std::string_view(plain).substr(first);
    return rest.find_first_of("0123456789") == 0 || rest == "nan" || rest == "inf" ||
           is_spreadsheet_error(cell);
}

template <class Test>
std::size_t count_cells(const CsvRow& row, const Test& test) {
    return static_cast<std::size_t>(std::count_if(row.cells.begin(), row.cells.end(), test));
}

std::size_t filled_cells(const CsvRow& row) {
    return count_cells(row, [](std::string_view cell) { return !cell.empty(); });
}

bool is_data_row(const CsvRow& row) {
    const auto is_number = [](std::string_view cell) { return cell_number(cell).has_value(); };
    return !row.comment && count_cells(row, is_number) >= 2;
}

bool is_header_row(const CsvRow& row) {
    return filled_cells(row) >= 2 && count_cells(row, is_meant_as_number) == 0;
}

/// A header and not a sentence with commas in it.
bool is_row_of_words(const CsvRow& row) {
    const auto is_phrase = [](std::string_view cell) { return cell.find(' ') != cell.npos; };
    return is_header_row(row) && count_cells(row, is_phrase) == 0;
}

/// The one that Excel's "sep=" line names, or else the first that gives a row of numbers.
char find_separator(std::string_view text) {
    const std::string_view start = text.substr(text.starts_with('"') ? 1 : 0, 5);
    if (start.size() == 5 && lower_case(start).starts_with("sep=")) {
        return start.back();
    }
    // The sample must not end inside a quote.
    std::string sample(text.substr(0, separator_sample_bytes));
    const bool cut = sample.size() < text.size();
    if (cut && std::count(sample.begin(), sample.end(), '"') % 2 != 0) {
        sample.resize(sample.rfind('"'));
    }
    for (const char separator : table_separators) {
        const std::vector<CsvRow> rows = split_csv(sample, separator);
        if (std::any_of(rows.begin(), rows.end(), is_data_row)) {
            return separator;
        }
    }
    return ',';
}

/// Removes the title, the header and the comments from `rows`, and returns the header.
std::optional<CsvRow> take_header(std::vector<CsvRow>& rows, char separator) {
    const auto data = std::find_if(rows.begin(), rows.end(), is_data_row);
    if (data == rows.end()) {
        const std::size_t line = rows.empty() ? 1 : rows.back().line;
        fail("line {}: no row up to here has two numbers. Write plain numbers with commas, "
             "semicolons or tabs between them",
             line);
    }
    auto header = rows.end();
    for (auto row = rows.begin(); row != data; ++row) {
        if (row->comment || !is_header_row(*row)) {
            continue;
        }
        if (header != rows.end() && header->line + 1 == row->line && is_row_of_words(*header) &&
            filled_cells(*header) == filled_cells(*row)) {
            fail("line {}: this and the line above could both be the header. Remove one",
                 row->line);
        }
        header = row;
    }
    // NumPy writes its header as a comment.
    if (header == rows.end() && data != rows.begin() && separator != ' ' &&
        is_row_of_words(data[-1]) && filled_cells(data[-1]) == filled_cells(*data)) {
        header = data - 1;
    }

    std::optional<CsvRow> names = header == rows.end() ? std::nullopt : std::optional(*header);
    const std::size_t first_data_line = data->line;
    std::erase_if(rows, [&](const CsvRow& row) {
        const bool is_title =
            names ? row.line <= names->line
                  : row.line < first_data_line && count_cells(row, is_meant_as_number) == 0;
        return row.comment || is_title;
    });
    return names;
}

/// The columns to read: all that hold anything, less those under a header that are mostly text.
std::vector<std::size_t> number_columns(const std::vector<CsvRow>& rows,
                                        const std::optional<CsvRow>& header) {
    struct Count {
        std::size_t numbers = 0;
        std::size_t texts = 0;
    };
    std::vector<Count> counts;
    for (const CsvRow& row : rows) {
        counts.resize(std::max(counts.size(), row.cells.size()));
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const std::string& cell = row.cells[column];
            if (is_meant_as_number(cell)) {
                ++counts[column].numbers;
                if (header && column >= header->cells.size()) {
                    fail("line {}: there are more cells than the header has names. If the numbers "
                         "have decimal commas, put semicolons between them",
                         row.line);
                }
            } else if (!cell.empty()) {
                ++counts[column].texts;
            }
        }
    }
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < counts.size(); ++column) {
        const Count& count = counts[column];
        if (count.numbers + count.texts > 0 && (!header || count.numbers >= count.texts)) {
            columns.push_back(column);
        }
    }
    return columns;
}

/// Whether "1,234" could be a whole number with its thousands marked.
bool could_mark_thousands(std::string_view cell) {
    cell.remove_prefix(cell.starts_with('-') ? 1 : 0);
    const std::size_t comma = cell.find(',');
    return comma >= 1 && comma <= 3 && cell.size() == comma + 4 && !cell.starts_with('0');
}

/// A comma is a decimal mark only if no number has a point, and something shows that it is one.
void check_decimal_marks(const std::vector<CsvRow>& rows, const std::vector<std::size_t>& columns,
                         char separator) {
    std::size_t comma_line = 0;
    std::string with_comma;
    std::string with_point;
    bool certain = separator == ';';
    for (const CsvRow& row : rows) {
        for (const std::size_t column : columns) {
            const std::string cell = plain_cell(row.cells[column]);
            if (cell.find(',') != std::string::npos) {
                certain = certain || !could_mark_thousands(cell);
                comma_line = row.line;
                with_comma = cell;
            } else if (cell.find('.') != std::string::npos) {
                with_point = cell;
            }
        }
        if (!with_comma.empty() && !with_point.empty()) {
            fail("line {}: '{}' and '{}' have different decimal marks. Use one kind, and no "
                 "thousands separator",
                 row.line, with_comma, with_point);
        }
    }
    if (!with_comma.empty() && !certain) {
        fail("line {}: the comma in '{}' could mark decimals or thousands. Use a decimal point, "
             "and no thousands separator",
             comma_line, with_comma);
    }
}

NumberRow read_numbers(const CsvRow& row, const std::vector<std::size_t>& columns) {
    NumberRow numbers{row.line};
    numbers.values.reserve(columns.size());
    for (const std::size_t column : columns) {
        if (column >= row.cells.size() || row.cells[column].empty()) {
            fail("line {}: column {} is empty, but other rows fill it. Give every row the same "
                 "columns",
                 row.line, column + 1);
        }
        const std::optional<double> number = cell_number(row.cells[column]);
        if (!number) {
            fail("line {}: '{}' in column {} is not a number. Write a plain number, or start the "
                 "line with # to skip it",
                 row.line, plain_cell(row.cells[column]), column + 1);
        }
        numbers.values.push_back(*number);
    }
    return numbers;
}

} // namespace

std::optional<std::size_t> find_column(const std::vector<std::string>& names,
                                       std::initializer_list<std::string_view> words) {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string title = names[index].substr(0, names[index].find_first_of("(["));
        std::string letters = title;
        std::replace_if(
            letters.begin(), letters.end(),
            [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
        const std::vector<std::string_view> parts = split(letters, ' ');
        const auto word =
            std::find_first_of(parts.begin(), parts.end(), words.begin(), words.end());
        if (word != parts.end()) {
            (trim(title) == *word ? exact : loose).push_back(index);
        }
    }
    const std::vector<std::size_t>& found = exact.empty() ? loose : exact;
    if (found.size() > 1) {
        fail("the columns '{}' and '{}' could both be {}. Rename or remove one", names[found[0]],
             names[found[1]], *words.begin());
    }
    return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string column_unit(std::string_view name) {
    const std::size_t bracket = name.find_first_of("([");
    const std::size_t mark = bracket != name.npos ? bracket : name.find_last_of(" _");
    const std::string_view rest = mark != name.npos ? name.substr(mark + 1) : "";
    return std::string(trim(rest.substr(0, rest.find_first_of(")]"))));
}

NumberTable read_number_table(std::string_view text) {
    check_is_utf8_text(text);
    text = without_byte_order_mark(text);
    const char separator = find_separator(text);
    std::vector<CsvRow> rows = split_csv(text, separator);
    const std::optional<CsvRow> header = take_header(rows, separator);
    const std::vector<std::size_t> columns = number_columns(rows, header);
    if (columns.size() < 2) {
        fail("line {}: fewer than two columns hold numbers", rows.front().line);
    }

    NumberTable table;
    table.rows.reserve(rows.size());
    for (const CsvRow& row : rows) {
        table.rows.push_back(read_numbers(row, columns));
    }
    check_decimal_marks(rows, columns, separator);
    if (header) {
        table.names.reserve(columns.size());
        for (const std::size_t column : columns) {
            table.names.push_back(lower_case(plain_cell(header->cells[column])));
        }
    }
    return table;
}

} // namespace trailbake
