#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/keyed.h"
#include "trailbake/core/table.h"

namespace trailbake {

/// What a curve's values are. None is below 0.
struct Quantity {
    std::string_view name;  ///< Of its column.
    std::string_view other; ///< The title of another quantity, which must not be taken for it.
    Measure measure = Measure::number;
    double most = 0;
};

constexpr Quantity weight_quantity{"weight", "speed", Measure::number, 1};
constexpr Quantity speed_quantity{"speed", "weight", Measure::speed, 1e6};

/// A curve over seconds, from a table with a time and a value in each row. In JSON the rows may
/// stand beside an "ease". Throws for a value out of range, or a time that does not rise.
Curve read_curve_file(const Path& path, const Quantity& quantity);

} // namespace trailbake
