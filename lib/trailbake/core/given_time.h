#pragma once

#include "trailbake/core/keyed.h"

#include <string>

namespace trailbake {

/// A time as the user gave it. Frames and events become seconds only once the clip is known.
struct Time {
    enum class Unit { seconds, frames, event };
    double value = 0;
    Unit unit = Unit::seconds;
    std::string event; ///< Its name, for Unit::event.

    Time(double amount = 0, Unit of = Unit::seconds) : value(amount), unit(of) {}
    bool operator==(const Time&) const = default;
};

inline Time at_event(std::string name) {
    Time time(0, Time::Unit::event);
    time.event = std::move(name);
    return time;
}

/// With one event at both ends, it is that event's own span.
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
