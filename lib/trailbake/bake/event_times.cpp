#include "trailbake/bake/performance.h"
#include "trailbake/core/text.h"

#include <set>

namespace trailbake {
namespace {

Clip played_with(const EventSource& source, const MarkClip& mark) {
    if (source.played) {
        return source.played(mark);
    }
    Clip clip = source.chosen;
    clip.events = mark(clip);
    return clip;
}

std::vector<Span> spans_named(const std::vector<Event>& events, const std::string& name) {
    std::vector<Span> spans;
    for (const Event& event : events) {
        if (event.name == name) {
            spans.push_back({event.time, event.end.value_or(event.time)});
        }
    }
    return spans;
}

/// Those of the chosen clip, and of any that is mixed with it, before the edits.
std::set<std::string> event_names(const EventSource& source) {
    std::set<std::string> names;
    played_with(source, [&](const Clip& clip) {
        std::ranges::copy(names_of(clip.events), std::inserter(names, names.end()));
        return std::vector<Event>();
    });
    return names;
}

[[noreturn]] void fail_without_event(const std::set<std::string>& known, const std::string& name) {
    constexpr std::size_t most_listed = 20;
    const std::vector<std::string> names(known.begin(), known.end());
    throw MissingEvent(
        known.contains(name)
            ? fmt::format("the event '@{}' marks nothing in the part that is played. 'trailbake "
                          "inspect' shows its time",
                          name)
            : fmt::format("there is no event '@{}'. {}", name,
                          names.empty()
                              ? "This clip has none: add --events or --meta"
                              : "This clip has " + nearest_names(name, names, most_listed)),
        name);
}

/// An "open" span from each `from` to the next `to`, or to the clip's end. Before a first `to`
/// there is a span "carried", which shows only if an earlier clip or cycle leaves one open.
std::vector<Event> paired_events(const Clip& clip, const std::string& from, const std::string& to) {
    std::vector<Event> spans;
    bool is_open = false;
    for (const Event& event : clip.events) {
        if (event.name == from && !std::exchange(is_open, true)) {
            spans.push_back({"open", event.time, clip.duration});
        } else if (event.name == to && is_open && event.time > spans.back().time) {
            spans.back().end = event.time;
            is_open = false;
        } else if (event.name == to && spans.empty()) {
            spans.push_back({"carried", 0, event.time});
        }
    }
    return spans;
}

std::vector<Span> spans_between(const EventSource& source, const Time& from, const Time& to) {
    const Clip played = played_with(source, [&](const Clip& clip) {
        return from.event.empty() ? clip.events : paired_events(clip, from.event, to.event);
    });
    if (from.event.empty()) {
        const std::vector<Span> stops = spans_named(played.events, to.event);
        const auto stop = std::ranges::upper_bound(stops, from.value, {}, &Span::from);
        return {{from.value, stop != stops.end() ? stop->from : played.duration}};
    }
    std::vector<Span> spans = spans_named(played.events, "open");
    const auto is_open_at = [&, open = spans](double time) {
        return std::ranges::any_of(open, [&](const Span& span) {
            return span.from < time && time < span.to + step_margin;
        });
    };
    for (const Span& span : spans_named(played.events, "carried")) {
        const bool wraps =
            played.loop &&
            (span.from == 0 ? is_open_at(played.duration)
                            : span.to > played.duration - step_margin && is_open_at(step_margin));
        if (wraps || is_open_at(span.from) || is_open_at(span.to + step_margin / 2)) {
            spans.push_back(span);
        }
    }
    for (Span& span : spans) {
        span.to = to.event.empty() ? to.value : span.to;
    }
    return merge_spans(std::move(spans));
}

} // namespace

std::vector<Span> event_spans(const EventSource& source, const Time& from, const Time& to) {
    const std::set<std::string> known = event_names(source);
    for (const Time* end : {&from, &to}) {
        if (end->unit == Time::Unit::event && !known.contains(end->event)) {
            fail_without_event(known, end->event);
        }
    }
    std::vector<Span> spans =
        from == to ? spans_named(played_with(source, &Clip::events).events, from.event)
                   : spans_between(source, from, to);
    std::erase_if(spans, [&](const Span& span) { return from != to && span.length() <= 0; });
    if (spans.empty()) {
        fail_without_event(known, from.unit == Time::Unit::event ? from.event : to.event);
    }
    return spans;
}

} // namespace trailbake
