#include "trailbake/curve/smoothing.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

namespace trailbake {

std::optional<double> sample_rate(const SmoothOptions& options) {
    return options.rate || !options.spline ? options.rate : default_spline_rate;
}

double value_at_parameter(std::span<const double> values, double parameter) {
    const auto index = static_cast<std::size_t>(parameter);
    if (index + 1 >= values.size()) {
        return values.back();
    }
    return mix(values[index], values[index + 1], parameter - static_cast<double>(index));
}

void detail::check_piece_count(double count) {
    if (!(count <= limits::samples)) {
        fail("{:.0f} pieces is past the limit of {}. Use fewer --subdivisions, a longer "
             "--segment-length or a larger --tolerance",
             count, limits::samples);
    }
}

void detail::divide_by_length(std::vector<double>& parameters, std::span<const double> lengths,
                              double longest) {
    const double start = parameters.back();
    // A span of exactly two pieces must not become three by rounding.
    const double pieces = std::max(1.0, std::ceil(lengths.back() / longest - 1e-6));
    check_piece_count(static_cast<double>(parameters.size()) + pieces);
    for (int piece = 1; piece < pieces; ++piece) {
        const KeyPosition position = locate(lengths, lengths.back() * piece / pieces);
        parameters.push_back(start + (static_cast<double>(position.index) + position.fraction) /
                                         static_cast<double>(lengths.size() - 1));
    }
    parameters.push_back(start + 1);
}

} // namespace trailbake
