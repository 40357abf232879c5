#pragma once

#include "trailbake/core/table.h"

namespace trailbake {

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
