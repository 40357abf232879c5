#include "trailbake/import/events.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/core/table.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {
namespace {

const TableLayout event_layout{
    "row",
    {{{"clip", "clipname", "animation", "anim", "take", "action"}, Measure::text, Need::optional},
     {{"name", "event", "eventname", "marker", "notify", "function", "functionname"}},
     {{"time", "start", "starttime", "startframe", "from", "begin", "frame", "seconds", "at"},
      Measure::time},
     {{"end", "endtime", "endframe", "stop", "to", "until"}, Measure::time, Need::optional}}};

/// `origin` is the clip's start, on the timeline that the row counts on.
void add_event_row(Clip& clip, std::span<const Cell> cells, double origin) {
    const auto seconds = [&](const Cell& cell) {
        return *cell.number / (cell.in_frames ? clip.frame_rate : 1) - origin;
    };
    add_event(clip, {cells[1].text, seconds(cells[2]),
                     cells[3].number ? std::optional(seconds(cells[3])) : std::nullopt});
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
    const auto take = [&](std::span<const Cell> cells) {
        const std::string& chosen = cells[0].text;
        if (chosen.empty() && clips.size() > 1) {
            fail("its clip is missing. Give each row a clip, a name and a time");
        }
        for (const Clip* found : select_clips(clips, {chosen.empty() ? "*" : chosen})) {
            add_event_row(clips[static_cast<std::size_t>(found - clips.data())], cells, 0);
        }
    };
    const std::string text = read_text_file(path);
    within(to_text(path), [&] { read_table(text, event_layout, take); });
}

void add_gltf_events(Scene& scene) {
    const GltfJson& animations = gltf_array(scene.gltf->json, "animations");
    for (std::size_t index = 0; index < animations.size(); ++index) {
        const GltfJson& animation = animations[index];
        const Json rows = animation.value(GltfJson::json_pointer("/extras/events"), GltfJson());
        Clip& clip = scene.clips[index];
        try {
            if (!rows.empty()) {
                read_json_rows(rows, event_layout,
                               [&](auto cells) { add_event_row(clip, cells, clip.start); });
            }
        } catch (const Error& error) {
            clip.events.clear();
            note("{}: its extras.events are left out: {}", clip.name, error.what());
        }
    }
}

} // namespace trailbake
