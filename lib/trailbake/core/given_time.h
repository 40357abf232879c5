#pragma once

#include "trailbake/core/keyed.h"

#include <vector>

namespace trailbake {

/// A time as the user gave it. Frames become seconds only once the clip is known.
struct Time {
    enum class Unit { seconds, frames };
    double value = 0;
    Unit unit = Unit::seconds;

    Time(double amount = 0, Unit of = Unit::seconds) : value(amount), unit(of) {}
    bool operator==(const Time&) const = default;
};

struct TimeSpan {
    Time from;
    Time to;

    bool operator==(const TimeSpan&) const = default;
};

/// A Curve whose keys are times.
template <class Value>
struct TimeCurve {
    std::vector<Time> keys;
    std::vector<Value> values;
    Easing easing = Easing::linear;

    bool operator==(const TimeCurve&) const = default;
};

} // namespace trailbake
