#pragma once

#include "trailbake/core/math.h"

#include <span>

namespace trailbake {

/// Seconds, both ends included.
struct Span {
    double from = 0;
    double to = 0;

    double length() const { return to - from; }
    bool contains(double time) const { return from <= time && time <= to; }
    bool operator==(const Span&) const = default;
};

/// A step at time t is wholly before t + step_margin and wholly after t - step_margin.
constexpr double step_margin = 1e-5;

/// Seconds. A key at 0.1 is stored as a float just above that, and must still apply at 0.1.
constexpr double float_time_slack = 1e-6;

/// `time * rate`, rounded up. A time within a thousandth of a frame after one counts as on it.
double frames_to_reach(double time, double rate);

/// A rate that every engine takes: the least multiple of `rate` that is one, or else the next above
/// it. Above them all, `rate` itself.
double standard_rate(double rate);

/// Both ends of `span`, and each multiple of 1 / rate between them. Throws past the sample limit.
std::vector<double> time_grid(Span span, double rate);

/// Sorts `times`, and keeps one of any that differ only as a float and a double of one time do.
void sort_times(std::vector<double>& times);

/// Adds `more` to `times`, and sorts them so.
void merge_times(std::vector<double>& times, std::span<const double> more);

/// Each of `times` plus each whole number of periods, where that falls within `span`. Sorted.
std::vector<double> repeat_times(std::span<const double> times, double period, Span span);

/// The part of sorted `times` that lies within `span`.
std::span<const double> times_within(std::span<const double> times, Span span);

/// Sorts spans and joins those that touch.
std::vector<Span> merge_spans(std::vector<Span> spans);

/// A place among keys: `fraction` of the way from key `index` to key `next`.
struct KeyPosition {
    std::size_t index = 0;
    std::size_t next = 0;
    double fraction = 0;
};

inline double value_at(std::span<const double> values, const KeyPosition& position) {
    return mix(values[position.index], values[position.next], position.fraction);
}

/// `times` is sorted and not empty. Outside it the nearest key holds, and `next` equals `index`.
KeyPosition locate(std::span<const double> times, double time);

} // namespace trailbake
