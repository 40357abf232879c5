#pragma once

#include "trailbake/anim/edits.h"

namespace trailbake {

/// The shares of a run of clips, which sum to 1. The others, most of a long sequence, have none.
struct Shares {
    std::vector<double> values;
    std::size_t first = 0;

    std::size_t end() const { return first + values.size(); }
    double operator[](std::size_t clip) const {
        return clip >= first && clip < end() ? values[clip - first] : 0;
    }
};

/// The shares of some clips over output time.
struct Weights {
    std::function<Shares(double time)> at;
    /// Sorted, from 0. Between two of them each share changes smoothly; after the last it holds.
    std::vector<double> corners;
    std::vector<double> steps; ///< The corners at which a share jumps.
};

/// Whether a clip has any weight just before or just after `time`.
bool has_weight_at(const Weights& weights, std::size_t clip, double time);

/// Two shares, of which `curve` is the second. Values outside 0 to 1 count as the nearer of those.
Weights curve_weights(const Curve& curve);

/// The times of a table from 0 to `end`: the corners and, only where the weights change, even
/// pieces between them. There are `rate` a second, or more if a share would move by more than
/// about `largest_change` in one.
std::vector<double> weight_knots(const Weights& weights, double end, double rate,
                                 double largest_change);

/// Knots for an integral of the weights. They depend on no sample rate, so neither does it.
std::vector<double> integration_knots(const Weights& weights, double end);

/// The cycles played since time 0, when one cycle lasts the weighted mean of `periods`.
/// It is right up to `end`, and beyond if the weights no longer change.
Clock phase_clock(const Weights& weights, const std::vector<double>& periods, double end);

} // namespace trailbake
