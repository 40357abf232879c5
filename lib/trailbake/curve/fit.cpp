#include "trailbake/curve/fit.h"

#include "trailbake/core/fail.h"

namespace trailbake {

double detail::smallest_key_gap(Span span) {
    // Four units in a float's last place, wherever within its own length the span is shifted.
    const double extent = std::max({std::abs(span.from), std::abs(span.to), span.length()});
    return std::max(2e-6, extent * 0x1p-21);
}

void detail::check_probe_count(std::size_t count) {
    if (count > limits::samples) {
        fail("the path needs more than the limit of {} samples. Raise --tolerance or use --range",
             limits::samples);
    }
}

std::vector<Break> make_breaks(Span span, std::vector<double> corners,
                               std::vector<double> required) {
    const double gap = detail::smallest_key_gap(span);
    std::ranges::sort(corners);
    std::ranges::sort(required);
    required.push_back(span.to);

    std::vector<Break> breaks{{span.from, Mark::required}};
    auto corner = corners.begin();
    for (std::size_t index = 0; index < required.size(); ++index) {
        const double time = required[index];
        const bool last = index + 1 == required.size();
        if (!last && (time < breaks.back().time + gap || time > span.to - gap)) {
            continue;
        }
        for (; corner != corners.end() && *corner <= time - gap; ++corner) {
            if (*corner >= breaks.back().time + gap) {
                breaks.push_back({*corner, Mark::corner});
            }
        }
        if (time > breaks.back().time) {
            breaks.push_back({time, Mark::required});
        }
    }
    return breaks;
}

} // namespace trailbake
