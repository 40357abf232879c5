#include "trailbake/bake/event_times.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

#include <set>

namespace trailbake {
namespace {

const Clip& played_clip(const EventSource& source) {
    return source.played ? source.played() : source.chosen;
}

std::vector<double> times_of_event(const Clip& clip, const std::string& name) {
    std::vector<double> times;
    for (const Event& event : clip.events) {
        if (event.name == name) {
            times.push_back(event.time);
        }
    }
    return times;
}

[[noreturn]] void fail_without_event(const EventSource& source, const std::string& name) {
    if (!times_of_event(source.chosen, name).empty()) {
        throw MissingEvent(fmt::format("the event '@{}' marks nothing in the part that is played. "
                                       "'trailbake inspect' shows its time",
                                       name),
                           name);
    }
    constexpr std::size_t most_listed = 20;
    const std::vector<std::string> all = names_of(played_clip(source).events);
    const std::set<std::string> unique(all.begin(), all.end());
    const std::vector<std::string> names(unique.begin(), unique.end());
    throw MissingEvent(
        fmt::format("there is no event '@{}'. {}", name,
                    names.empty() ? "This clip has none: add --events or --meta"
                                  : "This clip has " + nearest_names(name, names, most_listed)),
        name);
}

/// Of one end of a span. A range may have cut the event off, and then there are none.
std::vector<double> end_times(const EventSource& source, const Time& time) {
    if (time.unit != Time::Unit::event) {
        return {time.value};
    }
    std::vector<double> times = times_of_event(played_clip(source), time.event);
    if (times.empty() && times_of_event(source.chosen, time.event).empty()) {
        fail_without_event(source, time.event);
    }
    return times;
}

/// Whether the last of the two events before `time` is the one that opens a span.
bool is_open_at(const Clip& clip, double time, const Time& from, const Time& to) {
    bool open = false;
    for (const Event& event : clip.events) {
        if (event.time < time && (event.name == from.event || event.name == to.event)) {
            open = event.name == from.event;
        }
    }
    return open;
}

std::vector<Span> own_spans(const Clip& clip, const std::string& name) {
    std::vector<Span> spans;
    for (const Event& event : clip.events) {
        if (event.name == name) {
            spans.push_back({event.time, event.end.value_or(event.time)});
        }
    }
    return spans;
}

std::vector<Span> spans_between(const EventSource& source, const Time& from, const Time& to) {
    const Clip& clip = played_clip(source);
    // Played backward, the same stretch of motion starts at the event that closed it.
    const bool both_events = from.unit == to.unit;
    const Time& opens = source.reversed && both_events ? to : from;
    const Time& closes = source.reversed && both_events ? from : to;
    std::vector<double> starts = end_times(source, opens);
    const std::vector<double> stops = end_times(source, closes);

    // A span may have opened before the part that is played, or in a loop's previous cycle.
    const Span part = source.range.value_or(Span{0, source.chosen.duration});
    const bool open_before = source.reversed
                                 ? both_events && is_open_at(source.chosen, part.to, from, to)
                                 : is_open_at(source.chosen, part.from, from, to);
    const bool wraps = clip.loop && both_events && is_open_at(clip, HUGE_VAL, opens, closes);
    if ((open_before || wraps) && (stops.empty() || stops.front() > 0)) {
        starts.insert(starts.begin(), 0);
    }
    std::vector<Span> spans;
    for (const double start : starts) {
        const auto stop = std::ranges::upper_bound(stops, start);
        const double open_end = to.unit == Time::Unit::event ? clip.duration : start;
        const Span span{start, stop != stops.end() ? *stop : open_end};
        // A second start before the stop changes nothing.
        if (span.length() > 0 && (spans.empty() || spans.back().to != span.to)) {
            spans.push_back(span);
        }
    }
    return spans;
}

} // namespace

std::vector<double> event_times(const EventSource& source, const std::string& name) {
    std::vector<double> times = times_of_event(played_clip(source), name);
    if (times.empty()) {
        fail_without_event(source, name);
    }
    return times;
}

std::vector<Span> event_spans(const EventSource& source, const Time& from, const Time& to) {
    std::vector<Span> spans =
        from == to ? own_spans(played_clip(source), from.event) : spans_between(source, from, to);
    if (spans.empty()) {
        fail_without_event(source, from.unit == Time::Unit::event ? from.event : to.event);
    }
    return spans;
}

} // namespace trailbake
