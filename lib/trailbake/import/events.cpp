#include "trailbake/import/events.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/core/text_table.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {
namespace {

struct TimeColumn {
    std::size_t index = 0;
    std::string unit; ///< For plain numbers, from the column's title: "", "ms" or "f".
};

/// Without a header, in this order.
struct EventColumns {
    std::optional<std::size_t> clip = 0;
    std::size_t name = 1;
    TimeColumn time{2};
    std::optional<TimeColumn> end = TimeColumn{3};
    std::size_t count = 4;
};

/// Whether the title has one of these words, in any case: "Start_Time (s)" has "start" and "s".
bool has_word(std::string_view title, std::initializer_list<std::string_view> wanted) {
    std::string letters = lower_case(title);
    std::ranges::replace_if(
        letters, [](char letter) { return letter < 'a' || letter > 'z'; }, ' ');
    const std::vector<std::string_view> words = split(letters, ' ');
    return std::ranges::find_first_of(words, wanted) != words.end();
}

enum class EventPart { clip, name, time, end, other };

/// The tests are in an order that makes "clip name" a clip, and "end time" an end.
EventPart part_named(std::string_view title) {
    if (has_word(title, {"end", "endtime", "endframe", "stop", "to", "until"})) {
        return EventPart::end;
    }
    if (has_word(title, {"time", "start", "starttime", "startframe", "from", "begin", "frame",
                         "seconds", "at"})) {
        return EventPart::time;
    }
    if (has_word(title, {"clip", "clipname", "animation", "anim", "take", "action"})) {
        return EventPart::clip;
    }
    const bool name = has_word(
        title, {"name", "event", "eventname", "marker", "notify", "function", "functionname"});
    return name ? EventPart::name : EventPart::other;
}

/// A row of data can hold these words too, but then it has a number.
bool is_event_header(const CsvRow& row) {
    const auto has = [&](EventPart part) {
        return std::ranges::any_of(
            row.cells, [&](const std::string& cell) { return part_named(cell) == part; });
    };
    return has(EventPart::name) && has(EventPart::time) &&
           std::ranges::none_of(row.cells, [](const std::string& cell) {
               return cell.find_first_of("0123456789") == 0;
           });
}

TimeColumn time_column(const std::vector<std::string>& names, std::size_t index) {
    const std::string& title = names[index];
    if (has_word(title, {"frame", "frames", "startframe", "endframe", "f"})) {
        return {index, "f"};
    }
    return {index, has_word(title, {"ms", "msec", "milliseconds"}) ? "ms" : ""};
}

EventColumns find_event_columns(const std::vector<std::string>& names) {
    if (names.empty()) {
        return {};
    }
    // A column with the very name wins, so that "time" may stand beside "frame".
    const auto find = [&](EventPart part, std::string_view word) -> std::optional<std::size_t> {
        std::vector<std::size_t> found;
        for (std::size_t index = 0; index < names.size(); ++index) {
            if (part_named(names[index]) == part) {
                found.push_back(index);
            }
        }
        if (found.size() > 1) {
            const auto exact = [&](std::size_t index) { return names[index] == word; };
            if (std::ranges::count_if(found, exact) != 1) {
                fail("the columns '{}' and '{}' could both be the {}. Rename or remove one",
                     names[found[0]], names[found[1]], word);
            }
            return *std::ranges::find_if(found, exact);
        }
        return found.empty() ? std::nullopt : std::optional(found.front());
    };
    const auto name = find(EventPart::name, "name");
    const auto time = find(EventPart::time, "time");
    const auto end = find(EventPart::end, "end");
    if (!name || !time) {
        fail("there is no '{}' among {}. Give each row a clip, a name and a time",
             name ? "time" : "name", join(names));
    }
    EventColumns columns{find(EventPart::clip, "clip"), *name, time_column(names, *time),
                         std::nullopt, names.size()};
    if (end) {
        columns.end = time_column(names, *end);
        // "time (ms), end" means both in milliseconds.
        columns.end->unit = names[*end] == "end" ? columns.time.unit : columns.end->unit;
    }
    return columns;
}

double read_event_time(const std::string& cell, const std::string& unit, const Clip& clip) {
    std::string text = lower_case(cell);
    const std::size_t comma = text.find(',');
    if (!unit.empty() && comma != text.npos && text.size() == comma + 4) {
        fail("the comma in '{}' could mark decimals or thousands. Use a decimal point, and no "
             "thousands separator",
             cell);
    }
    std::ranges::replace(text, ',', '.');
    text += to_number(text) ? unit : "";
    const bool in_frames = text.ends_with('f');
    const std::optional<double> number =
        in_frames ? to_number(trim(text.substr(0, text.size() - 1))) : to_seconds(text);
    if (!number) {
        fail("'{:.60}' is not a time. Write it like 0.25, 250ms or 8f", cell);
    }
    return in_frames ? *number / clip.frame_rate : *number;
}

void add_event_row(std::vector<Clip>& clips, const CsvRow& row, const EventColumns& columns) {
    for (std::size_t column = columns.count; column < row.cells.size(); ++column) {
        if (!row.cells[column].empty()) {
            fail("there are more cells than columns. If the times have decimal commas, put "
                 "semicolons between the cells");
        }
    }
    const std::string chosen = columns.clip ? cell_at(row, *columns.clip) : "";
    const std::string name = cell_at(row, columns.name);
    const std::string time = cell_at(row, columns.time.index);
    if (name.empty() || time.empty() || (chosen.empty() && clips.size() > 1)) {
        const char* missing = name.empty() ? "name" : "clip";
        fail("its {} is missing. Give each row a clip, a name and a time",
             time.empty() ? "time" : missing);
    }
    const std::string end = columns.end ? cell_at(row, columns.end->index) : "";
    for (const Clip* found : select_clips(clips, {chosen.empty() ? "*" : chosen})) {
        Clip& clip = clips[static_cast<std::size_t>(found - clips.data())];
        Event event{name, read_event_time(time, columns.time.unit, clip)};
        if (columns.end && !end.empty()) {
            event.end = read_event_time(end, columns.end->unit, clip);
        }
        add_event(clip, std::move(event));
    }
}

/// Its times are those of the animation's keys.
Event read_gltf_event(const GltfJson& row, const Clip& clip) {
    if (!row.is_object() || !row.value("name", GltfJson()).is_string() || !row.contains("time")) {
        fail("{:.60} is not an object with a name and a time", row.dump());
    }
    const auto seconds = [&](const GltfJson& time) {
        return read_event_time(time.is_string() ? time.get<std::string>() : time.dump(), "", clip) -
               clip.start;
    };
    Event event{row.at("name"), seconds(row.at("time"))};
    if (!row.value("end", GltfJson()).is_null()) {
        event.end = seconds(row.at("end"));
    }
    return event;
}

} // namespace

void add_event(Clip& clip, Event event) {
    // A time that was read off a screen is rounded.
    const double slack = 0.5 / clip.frame_rate;
    const double last = event.end.value_or(event.time);
    if (last < event.time) {
        fail("'{}' ends at {:g} s, before it starts at {:g} s. Write the earlier time first",
             event.name, last, event.time);
    }
    if (!(event.time >= -slack && last <= clip.duration + slack)) {
        fail("'{}' at {:g} s is outside '{}', which lasts {:g} s. Give seconds from the clip's "
             "start, or frames such as 8f",
             event.name, event.time < 0 ? event.time : last, clip.name, clip.duration);
    }
    event.time = std::clamp(event.time, 0.0, clip.duration);
    const double end = std::min(last, clip.duration);
    event.end = event.end && end > event.time ? std::optional(end) : std::nullopt;
    const auto first = std::ranges::lower_bound(clip.events, event.time, {}, &Event::time);
    const auto later = std::ranges::upper_bound(clip.events, event.time, {}, &Event::time);
    if (std::none_of(first, later, [&](const Event& other) {
            return other.name == event.name && other.end == event.end;
        })) {
        clip.events.insert(later, std::move(event));
    }
}

void add_event_file(std::vector<Clip>& clips, const Path& path) {
    const Bytes text = read_file(path);
    within(to_text(path), [&] {
        const TextTable table = read_text_table(text, 2, is_event_header);
        const EventColumns columns = within(fmt::format("line {}", table.rows.front().line),
                                            [&] { return find_event_columns(table.names); });
        for (const CsvRow& row : table.rows) {
            within(fmt::format("line {}", row.line), [&] { add_event_row(clips, row, columns); });
        }
    });
}

void add_gltf_events(Scene& scene) {
    const GltfJson& animations = gltf_array(scene.gltf->json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        const GltfJson& animation = animations[index];
        if (!animation.contains("extras") || !animation.at("extras").contains("events")) {
            continue;
        }
        Clip& clip = scene.clips[index];
        try {
            for (const GltfJson& row : animation.at("extras").at("events")) {
                add_event(clip, read_gltf_event(row, clip));
            }
        } catch (const Error& error) {
            clip.events.clear();
            scene.notes.push_back(
                fmt::format("{}: its extras.events are left out: {}", clip.name, error.what()));
        }
    }
}

} // namespace trailbake
