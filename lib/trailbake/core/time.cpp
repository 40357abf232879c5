#include "trailbake/core/time.h"

#include "trailbake/core/fail.h"

#include <array>
#include <cstdint>

namespace trailbake {
namespace {

/// Files hold times as floats, so one frame reached two ways differs by about this much.
double time_noise(double time) {
    return std::max(1e-6, std::abs(time) * 2e-7);
}

} // namespace

double frames_to_reach(double time, double rate) {
    constexpr double slack = 1e-3; // Of a frame.
    return std::ceil(time * rate - slack);
}

double standard_rate(double rate) {
    constexpr double ntsc = 1000.0 / 1001;
    constexpr std::array rates{24.0,  25.0,  30.0,      48.0,      50.0,     60.0,
                               100.0, 120.0, 24 * ntsc, 30 * ntsc, 60 * ntsc};
    const auto multiple = std::ranges::find_if(rates, [&](double standard) {
        return std::abs(std::remainder(standard, rate)) < 1e-4 * standard && standard > rate / 2;
    });
    if (multiple != rates.end()) {
        return *multiple;
    }
    const auto next = std::ranges::find_if(rates, [&](double standard) { return standard > rate; });
    return next != rates.end() ? *next : rate;
}

std::vector<double> time_grid(Span span, double rate) {
    if (!(span.length() * rate <= limits::samples)) {
        fail("{:g} s at {:g} Hz is past the limit of {} samples. Use a lower rate or --range",
             span.length(), rate, limits::samples);
    }
    std::vector<double> times{span.from};
    for (auto index = static_cast<std::int64_t>(std::ceil(span.from * rate));; ++index) {
        const double time = static_cast<double>(index) / rate;
        if (time > span.to - time_noise(time)) {
            break;
        }
        if (time > span.from + time_noise(time)) {
            times.push_back(time);
        }
    }
    if (span.to > span.from) {
        times.push_back(span.to);
    }
    return times;
}

void sort_times(std::vector<double>& times) {
    std::ranges::sort(times);
    const auto same = [](double early, double late) { return late - early < time_noise(late); };
    times.erase(std::unique(times.begin(), times.end(), same), times.end());
}

void merge_times(std::vector<double>& times, std::span<const double> more) {
    append(times, more);
    sort_times(times);
}

std::vector<double> repeat_times(std::span<const double> times, double period, Span span) {
    const double first = std::floor(span.from / period) - 1;
    const double cycles = std::floor(span.to / period) - first + 1;
    if (!(cycles * static_cast<double>(times.size() + 1) <= limits::samples)) {
        fail("repeating {:g} s for {:g} s is past the limit of {} keys. Use fewer cycles", period,
             span.length(), limits::samples);
    }
    std::vector<double> repeated;
    for (int cycle = 0; cycle < cycles; ++cycle) {
        for (const double time : times) {
            const double moved = time + (first + cycle) * period;
            if (span.contains(moved)) {
                repeated.push_back(moved);
            }
        }
    }
    sort_times(repeated);
    return repeated;
}

std::span<const double> times_within(std::span<const double> times, Span span) {
    const auto first = std::lower_bound(times.begin(), times.end(), span.from);
    return {first, std::upper_bound(first, times.end(), span.to)};
}

std::vector<Span> merge_spans(std::vector<Span> spans) {
    std::ranges::sort(spans, {}, &Span::from);
    std::vector<Span> merged;
    for (const Span& span : spans) {
        if (!merged.empty() && span.from <= merged.back().to + time_noise(span.from)) {
            merged.back().to = std::max(merged.back().to, span.to);
        } else {
            merged.push_back(span);
        }
    }
    return merged;
}

KeyPosition locate(std::span<const double> times, double time) {
    const auto next =
        static_cast<std::size_t>(std::ranges::upper_bound(times, time) - times.begin());
    if (next == 0) {
        return {};
    }
    const std::size_t index = next - 1;
    if (next == times.size()) {
        return {index, index, 0};
    }
    return {index, next, (time - times[index]) / (times[next] - times[index])};
}

} // namespace trailbake
