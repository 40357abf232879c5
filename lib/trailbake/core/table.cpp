#include "trailbake/core/table.h"

#include "trailbake/core/text.h"

#include <array>
#include <set>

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

/// Whether a cell starts with what a spreadsheet shows for a failed formula, such as #N/A.
bool is_spreadsheet_error(std::string_view cell) {
    constexpr std::array errors{"#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NUM!", "#NAME?", "#NULL!"};
    return std::ranges::any_of(errors, [&](const char* error) { return cell.starts_with(error); });
}

/// A lone # is the name of a column of row numbers.
bool take_comment_mark(CsvCursor& cursor) {
    const bool is_cell =
        is_spreadsheet_error(cursor.rest) ||
        (cursor.separator != ' ' && cursor.rest.starts_with(std::string{'#', cursor.separator}));
    return !is_cell && (cursor.take("#") || cursor.take("//"));
}

using Texts = std::vector<std::string>;

/// Where a file has one of the layout's columns.
struct FoundColumn {
    std::optional<std::size_t> index;
    Unit unit;
};

/// True also of "1.5 parsecs" and "NaN", which must be refused and not passed over as text.
bool is_meant_as_number(std::string_view cell) {
    const std::string rest = lower_case(
        cell.substr(std::min(cell.find_first_not_of("+-.,('\xE2\x88\x92"), cell.size())));
    return rest.find_first_of("0123456789") == 0 || rest == "nan" || rest == "inf" ||
           is_spreadsheet_error(cell);
}

std::ptrdiff_t count_values(const CsvRow& row, const TableLayout& layout) {
    return std::ranges::count_if(row.cells, layout.is_value ? layout.is_value : is_meant_as_number);
}

std::ptrdiff_t count_filled(const CsvRow& row) {
    return std::ssize(row.cells) - std::ranges::count(row.cells, "");
}

bool holds_text(const TableLayout& layout) {
    return layout.columns.front().measure == Measure::text;
}

/// 2 for a title that is just the column's name, 1 for one that has a word of it, and else 0.
int likeness(std::string_view title, const TableColumn& column) {
    const std::string words = title_words(title.substr(0, title.find_first_of("([")));
    const auto has = [&](std::string_view word) {
        return words.find(fmt::format(" {} ", word)) != std::string::npos;
    };
    return trim(words) == column.words.front() ? 2 : std::ranges::any_of(column.words, has);
}

/// For each title, the column that it names. "End time" is an end, and "clip name" a clip.
std::vector<const TableColumn*> titled_columns(const Texts& titles, const TableLayout& layout) {
    std::vector<const TableColumn*> named(titles.size());
    for (std::size_t index = 0; index < titles.size(); ++index) {
        for (const TableColumn& column : layout.columns) {
            if (likeness(titles[index], column) > 0 &&
                (named[index] == nullptr || column.measure != Measure::text)) {
                named[index] = &column;
            }
        }
    }
    return named;
}

std::optional<std::size_t> find_titled(const Texts& titles,
                                       const std::vector<const TableColumn*>& named,
                                       const TableColumn& column) {
    for (const int wanted : {2, 1}) {
        std::vector<std::size_t> alike;
        for (std::size_t index = 0; index < titles.size(); ++index) {
            if (named[index] == &column && likeness(titles[index], column) == wanted) {
                alike.push_back(index);
            }
        }
        if (alike.size() > 1) {
            fail("the columns '{}' and '{}' could both be the {}. Rename or remove one",
                 titles[alike[0]], titles[alike[1]], column.words.front());
        }
        if (!alike.empty()) {
            return alike.front();
        }
    }
    return std::nullopt;
}

/// By their titles, and then by their order among the `spare` columns of the file.
std::vector<FoundColumn> find_columns(const Texts& titles, std::vector<std::size_t> spare,
                                      const TableLayout& layout) {
    const std::vector<const TableColumn*> named = titled_columns(titles, layout);
    std::vector<FoundColumn> found;
    std::vector<std::size_t> untitled;
    Texts names;
    std::size_t needed = 0; // Of the spare columns.
    for (const TableColumn& column : layout.columns) {
        found.push_back({find_titled(titles, named, column), {column.measure}});
        if (column.need != Need::titled) {
            names.emplace_back(column.words.front());
        }
        if (column.need != Need::titled && !found.back().index) {
            untitled.push_back(found.size() - 1);
            needed = column.need == Need::required ? untitled.size() : needed;
        }
    }
    std::erase_if(spare, [&](std::size_t index) {
        const TableColumn counter{{"id", "index", "n", "no", "point", "time", "t"}};
        return index < titles.size() && (named[index] != nullptr || titles[index].empty() ||
                                         titles[index] == "#" || likeness(titles[index], counter));
    });
    if (needed > 0 || names.size() - untitled.size() < 2) {
        if (spare.size() > untitled.size() || (spare.size() < needed && !titles.empty())) {
            fail("{}. A {} has {}: name those in a header",
                 titles.empty() ? fmt::format("there are {} cells", spare.size())
                                : "the columns are " + join(titles),
                 layout.row_name, join(names));
        }
        for (std::size_t place = 0; place < spare.size(); ++place) {
            found[untitled[place]].index = spare[place];
        }
    }
    // In "time (ms), end" and "x (cm), y", the second has the unit of the first.
    std::optional<Unit> stated;
    for (std::size_t place = 0; place < found.size(); ++place) {
        const TableColumn& column = layout.columns[place];
        const std::size_t index = found[place].index.value_or(titles.size());
        if (index < titles.size() && column.measure != Measure::text) {
            const std::optional<Unit> own = unit_in_title(titles[index], column.measure);
            const bool inherits =
                stated && stated->measure == column.measure && likeness(titles[index], column) == 2;
            found[place].unit = own.value_or(inherits ? *stated : found[place].unit);
            stated = own ? own : stated;
        }
    }
    return found;
}

/// Whether "1,234" or "1.234" could be a whole number with its thousands marked.
bool could_mark_thousands(std::string_view cell) {
    cell = cell.substr(cell.starts_with('-') ? 1 : 0);
    const std::size_t mark = cell.find_first_of(",.");
    return mark >= 1 && mark <= 3 && !cell.starts_with('0') &&
           std::min(cell.find_first_not_of("0123456789", mark + 1), cell.size()) == mark + 4;
}

std::vector<Cell> read_cells(const Texts& texts, const std::vector<FoundColumn>& found,
                             const TableLayout& layout) {
    std::vector<Cell> cells;
    for (const TableColumn& column : layout.columns) {
        const FoundColumn& place = found[cells.size()];
        Cell& cell = cells.emplace_back();
        cell.text = place.index && *place.index < texts.size() ? texts[*place.index] : "";
        if (cell.text.empty() && column.need == Need::required) {
            fail("its {} is missing. Fill in the cell, or remove the row", column.words.front());
        }
        if (cell.text.empty() || column.measure == Measure::text) {
            continue;
        }
        std::string plain = cell.text.substr(0, cell.text.find(" #"));
        replace_all(plain, "\xE2\x88\x92", "-"); // U+2212, the minus sign.
        replace_all(plain, "\xC2\xA0", " ");     // U+00A0, the no-break space.
        std::ranges::replace(plain, ',', '.');
        const std::optional<Cell> read = read_quantity(plain, place.unit);
        if (!read) {
            fail("'{:.60}' is not a {}. Write it like 0.25", cell.text,
                 column.measure == Measure::time ? "time" : "number");
        }
        cell = *read;
    }
    return cells;
}

/// By the separator that gives the most rows of data. Of equals the first wins: a comma may be a
/// decimal mark, and a bar or a space may be part of a name.
char find_separator(std::string_view text, const TableLayout& layout) {
    // Enough to hold a title, a header and some data. It must not end inside a quote.
    std::string_view sample = text.substr(0, std::size_t{1} << 16U);
    if (sample.size() < text.size() && std::ranges::count(sample, '"') % 2 != 0) {
        sample = sample.substr(0, sample.rfind('"'));
    }
    std::pair<std::ptrdiff_t, char> best{0, ','};
    for (const char separator : std::string_view("\t;,| ")) {
        const auto rows = std::ranges::count_if(split_csv(sample, separator), [&](const auto& row) {
            return count_filled(row) >= 2 &&
                   count_values(row, layout) >= (holds_text(layout) ? 1 : 2);
        });
        const bool may_be_in_names = separator == '|' || separator == ' ';
        best = rows > best.first * (may_be_in_names ? 2 : 1) ? std::pair(rows, separator) : best;
    }
    return best.second;
}

/// Leaves only the rows of data, and returns the header; one with no cells if there is none.
CsvRow take_header(std::vector<CsvRow>& rows, const TableLayout& layout) {
    const auto is_words = [&](const CsvRow& row) {
        return count_filled(row) >= 2 && count_values(row, layout) == 0;
    };
    const auto is_titles = [&](const CsvRow& row) {
        const auto named =
            is_words(row) ? titled_columns(row.cells, layout) : std::vector<const TableColumn*>();
        return std::ssize(named) - std::ranges::count(named, nullptr) >= 2;
    };
    // A comment may be the header, as NumPy writes it.
    std::erase_if(rows, [&](const CsvRow& row) {
        return row.comment && (&row == &rows.back() || (&row)[1].comment || !is_titles(row) ||
                               count_filled(row) != count_filled((&row)[1]));
    });
    // A title has one cell, or words. Above a header it may have a number, as "fps,30" has.
    auto header = std::ranges::find_if(rows, is_titles);
    const auto data = std::find_if(rows.begin(), header, [&](const CsvRow& row) {
        const std::ptrdiff_t values = count_values(row, layout);
        return values > 0 && count_filled(row) + values >= (header == rows.end() ? 3 : 4);
    });
    if (header != rows.end() && data != header) {
        fail("line {}: this looks like data, but the header is below it, on line {}. Move the "
             "header to the top",
             data->line, header->line);
    }
    if (header == rows.end() && data != rows.begin() && is_words(data[-1]) && data != rows.end() &&
        count_filled(data[-1]) + 1 >= count_filled(*data)) {
        header = data - 1;
    }
    CsvRow titles = header != rows.end() ? *header : CsvRow();
    rows.erase(rows.begin(), header != rows.end() ? header + 1 : data);
    std::erase_if(rows,
                  [&](const CsvRow& row) { return row.comment || row.cells == titles.cells; });
    if (rows.empty()) {
        fail("line 1: there are no rows of data. Add a {}", layout.row_name);
    }
    return titles;
}

/// The columns that hold anything. Where only numbers are wanted, those that hold any.
std::vector<std::size_t> filled_columns(const std::vector<CsvRow>& rows, const Texts& titles,
                                        const TableLayout& layout) {
    std::set<std::size_t> filled;
    for (const CsvRow& row : rows) {
        for (std::size_t index = 0; index < row.cells.size(); ++index) {
            const bool is_number = is_meant_as_number(row.cells[index]);
            if (is_number && !titles.empty() && index >= titles.size()) {
                fail("line {}: there are more cells than the header has names. If the numbers "
                     "have decimal commas, put semicolons between them",
                     row.line);
            }
            if (is_number || (holds_text(layout) && !row.cells[index].empty())) {
                filled.insert(index);
            }
        }
    }
    return {filled.begin(), filled.end()};
}

/// A mark that could be one of thousands is a decimal mark only if nothing speaks against it.
void check_decimal_marks(const std::vector<CsvRow>& rows, const std::vector<FoundColumn>& found,
                         char separator) {
    struct Mark {
        bool certain = false;
        const CsvRow* doubtful = nullptr;
        std::string cell;
    };
    Mark comma{separator == ';'};
    Mark point;
    for (const CsvRow& row : rows) {
        for (const FoundColumn& place : found) {
            const bool is_number = place.unit.measure != Measure::text &&
                                   place.index.value_or(row.cells.size()) < row.cells.size();
            const std::string cell = is_number ? row.cells[*place.index] : "";
            if (const std::size_t at = cell.find_first_of(",."); at != cell.npos) {
                Mark& mark = cell[at] == ',' ? comma : point;
                if (could_mark_thousands(cell)) {
                    mark.doubtful = &row;
                    mark.cell = cell;
                } else {
                    mark.certain = true;
                }
            }
        }
    }
    point.certain = point.certain || (!comma.certain && comma.doubtful == nullptr);
    for (const Mark* mark : {&comma, &point}) {
        if (mark->doubtful != nullptr && !mark->certain) {
            fail("line {}: the mark in '{}' could be one of decimals or thousands. Write numbers "
                 "like 1234.5, with commas or tabs between them",
                 mark->doubtful->line, mark->cell);
        }
    }
}

void read_csv_table(std::string_view text, const TableLayout& layout, const TakeRow& take) {
    const char separator = find_separator(text, layout);
    std::vector<CsvRow> rows = split_csv(text, separator);
    for (CsvRow& row : rows) {
        // "#3" is how a clip or a bone is named by its number, and no comment.
        std::string& first = row.cells.front();
        if (row.comment && holds_text(layout) && to_number(first)) {
            first.insert(0, "#");
            row.comment = false;
        }
    }
    const CsvRow header = take_header(rows, layout);
    const std::vector<std::size_t> filled = filled_columns(rows, header.cells, layout);
    const std::vector<FoundColumn> found =
        within(fmt::format("line {}", header.cells.empty() ? rows.front().line : header.line),
               [&] { return find_columns(header.cells, filled, layout); });
    check_decimal_marks(rows, found, separator);
    for (const CsvRow& row : rows) {
        within(fmt::format("line {}", row.line),
               [&] { take(read_cells(row.cells, found, layout)); });
    }
}

/// `list` is the place of the rows in their document.
void read_json_list(const Json& rows, const std::string& list, const TableLayout& layout,
                    const TakeRow& take) {
    if (rows.empty() || !rows.is_structured()) {
        fail("there is no list of {0}s. Write one like [[...], [...]]", layout.row_name);
    }
    Texts known_titles;
    std::size_t known_count = 0;
    std::vector<FoundColumn> found;
    const auto read_row = [&](const Json& row) {
        Texts titles;
        Texts cells;
        const Json members = row.is_object() ? row : Json(json_pieces(row, ','));
        for (const auto& member : members.items()) {
            const Json& value = member.value();
            if (row.is_object()) {
                titles.push_back(member.key());
            }
            if (value.is_string()) {
                cells.emplace_back(trim(value.get_ref<const std::string&>()));
            } else {
                cells.push_back(value.is_null() ? "" : value.dump());
            }
        }
        if (found.empty() || titles != known_titles || cells.size() != known_count) {
            known_count = cells.size();
            known_titles = titles;
            found = find_columns(titles, tabulate(known_count, std::identity()), layout);
        }
        take(read_cells(cells, found, layout));
    };
    std::size_t count = 0;
    for (const auto& item : rows.items()) {
        try {
            read_row(rows.is_object() ? Json::array({item.key(), item.value()}) : item.value());
            ++count;
        } catch (const Error& error) {
            throw Error(fmt::format("{} {}: {}", layout.row_name, count + 1, error.what()),
                        rows.is_object() ? member_place(list, item.key())
                                         : item_place(list, count));
        }
    }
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

bool looks_like_json(std::string_view text) {
    text = trim(text);
    const bool commented = text.starts_with("//") || text.starts_with("/*");
    return text.starts_with('{') || text.starts_with('[') ||
           (commented && (text.ends_with('}') || text.ends_with(']')));
}

void read_table(const std::string& text, const TableLayout& layout, const TakeRow& take) {
    if (!looks_like_json(text)) {
        return read_csv_table(text, layout, take);
    }
    const Json json = parse_json(text);
    std::string list;
    for (const auto& member : json.items()) {
        if (json.is_object() && member.value().is_structured()) {
            if (!list.empty()) {
                fail("both '{}' and '{}' could hold the rows. Write one list", list, member.key());
            }
            list = member.key();
        }
    }
    within_json(text,
                [&] { read_json_list(list.empty() ? json : json.at(list), list, layout, take); });
}

void read_json_rows(const Json& rows, const TableLayout& layout, const TakeRow& take) {
    within_json("", [&] { read_json_list(rows, "", layout, take); });
}

} // namespace trailbake
