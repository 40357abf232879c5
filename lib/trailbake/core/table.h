#pragma once

#include "trailbake/core/json.h"

#include <optional>
#include <span>

namespace trailbake {

/// What a column holds. Numbers come out in metres and seconds.
enum class Measure { text, number, length, time, speed };

enum class Need {
    required,
    optional, ///< Without a title, it is still found by its place.
    titled    ///< Optional, and found only by a title.
};

struct TableColumn {
    /// A title that has one of these words names it. The first is its name in messages.
    std::vector<std::string_view> words;
    Measure measure = Measure::text;
    Need need = Need::required;
};

/// Without titles, a file has the columns in this order, less those that are `titled`.
struct TableLayout {
    std::string_view row_name; ///< For messages: "point".
    std::vector<TableColumn> columns;
    /// In a table with no numbers: whether a cell is data, and so no title.
    std::function<bool(std::string_view)> is_value = nullptr;
};

struct Cell {
    std::string text;             ///< Empty if the file leaves it out.
    std::optional<double> number; ///< Of any other cell, unless its column holds text.
    bool in_frames = false;       ///< A time that only a clip's rate turns into seconds.
};

/// Gets a cell for each column of the layout.
using TakeRow = std::function<void(std::span<const Cell>)>;

/// Reads CSV as spreadsheets save it: with any usual separator, decimal commas, comments, a title
/// and other columns. Or JSON: a list of rows, perhaps in an object, or an object of pairs.
/// A unit may stand in a title or a cell. No row of data is ever dropped: what is unreadable or
/// ambiguous is an error. Errors give the row's place, also those that `take` throws.
void read_table(const std::string& text, const TableLayout& layout, const TakeRow& take);

/// The same for a list of objects, of lists, or of texts with commas.
void read_json_rows(const Json& rows, const TableLayout& layout, const TakeRow& take);

bool looks_like_json(std::string_view text);

struct CsvRow {
    std::size_t line = 0;           ///< Where the row starts, from 1.
    std::vector<std::string> cells; ///< Trimmed, without their quotes. At least one is not empty.
    bool comment = false;           ///< The line began with # or //, which the cells leave out.
};

/// Splits text into rows and cells, as RFC 4180 does but with any line ending. If the separator
/// is a space, a run of them counts as one. Throws for a quote that is never closed.
std::vector<CsvRow> split_csv(std::string_view text, char separator);

struct Unit {
    Measure measure = Measure::number;
    double per_whole = 1; ///< How many of it make a metre, a second, or 1. Frames have 0.
};

/// A number that may end in a unit of this measure, in any letter case; or else is in `plain`.
/// Empty for any other text.
std::optional<Cell> read_quantity(std::string_view text, const Unit& plain);

/// The unit that a column's title states: "x (cm)", "time_ms", "StartFrame". Throws for one in
/// brackets that is unknown or of another measure.
std::optional<Unit> unit_in_title(std::string_view title, Measure measure);

/// In lower case, with one space around each word: "StartTime_ms" is " start time ms ".
std::string title_words(std::string_view title);

/// As read_quantity, from metres and seconds.
std::optional<double> to_metres(std::string_view text);
std::optional<double> to_seconds(std::string_view text);

} // namespace trailbake
