#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/keyed.h"

namespace trailbake {

/// What a curve's values are.
struct Quantity {
    std::string_view name; ///< Of its column or field.
    std::string_view unit; ///< The only one that a column's name may state.
    double least = 0;
    double most = 0;
};

constexpr Quantity weight_quantity{"weight", "", 0, 1};
constexpr Quantity speed_quantity{"speed", "m/s", 0, 1e6};

/// A curve over seconds from CSV with a time and a value in each row.
/// Throws, naming the line, for a value out of range or a time that does not rise.
Curve parse_curve_table(std::string_view text, const Quantity& quantity);

/// The same from a JSON list of [time, value] or of {"time", "<name>"}. The list may be the
/// "keys" of an object, beside "ease". Errors name the key.
Curve parse_curve_json(std::string_view text, const Quantity& quantity);

/// Reads either, by the file's extension. Errors name the file.
Curve read_curve_file(const Path& path, const Quantity& quantity);

} // namespace trailbake
