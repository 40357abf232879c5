#pragma once

#include "trailbake/anim/clip.h"
#include "trailbake/core/error.h"
#include "trailbake/core/given_time.h"
#include "trailbake/core/time.h"

namespace trailbake {

/// The clip lacks an event that an option names. A glob passes over such a clip.
struct MissingEvent : Error {
    MissingEvent(const std::string& message, std::string event)
        : Error(message), name(std::move(event)) {}

    std::string name;
};

/// Gives the events that a clip of a file is to carry through the edits.
using MarkClip = std::function<std::vector<Event>(const Clip&)>;

/// The clip whose events an option's times count from.
struct EventSource {
    const Clip& chosen; ///< As its file has it.
    /// That clip as it is played, after the edits that come before the option. Without this, the
    /// option counts in the chosen clip's own time.
    std::function<Clip(const MarkClip&)> played = nullptr;
};

/// Each span from `from` to the next `to`, where at least one is an event and the other may be in
/// seconds. Two events are paired in each clip of a file, and those spans are then edited. With one
/// event at both ends, that event's own spans; a moment is a span of no length. Throws MissingEvent
/// if there is none.
std::vector<Span> event_spans(const EventSource& source, const Time& from, const Time& to);

} // namespace trailbake
