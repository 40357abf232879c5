#pragma once

#include "trailbake/core/time.h"
#include "trailbake/import/fbx/document.h"

namespace trailbake::fbx {

/// How a key leads to the next.
enum class Join { hold, take_next, linear, cubic };

/// A Bezier handle: its slope in value per tick, and the share of the segment's time it reaches.
struct Tangent {
    double slope = 0;
    double weight = 1.0 / 3;
};

struct Key {
    double tick = 0; ///< A double holds every tick of the first 54 hours exactly.
    double value = 0;
    Join join = Join::linear;
    Tangent left;
    Tangent right;
};

/// What a curve does before its first key or after its last.
enum class Beyond { hold, slope, repeat, mirror, relative };

struct Extrapolation {
    Beyond mode = Beyond::hold;
    double cycles = 0; ///< 0 unless the keys repeat. May be infinite.
};

/// One number over time.
struct KeyCurve {
    std::vector<Key> keys; ///< Ticks do not fall.
    Extrapolation before;
    Extrapolation after;
};

/// Decodes an AnimationCurve record, and derives the tangents that it does not store.
KeyCurve read_curve(const Document& document, const Record& record);

/// The curve must have at least one key.
double curve_value(const KeyCurve& curve, double tick);

bool curve_is_flat(const KeyCurve& curve);

/// Ticks, in no order, with those of repeated cycles.
struct Breaks {
    std::vector<double> corners;
    std::vector<double> jumps; ///< The corners at which a value changes at once.
};

/// Adds the curve's breaks within `ticks`. Keys less than `instant` ticks apart make a jump.
void add_breaks(Breaks& breaks, const KeyCurve& curve, Span ticks, double instant);

} // namespace trailbake::fbx
