#include "trailbake/anim/edits.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"
#include "trailbake/import/import.h"

#include <yaml-cpp/yaml.h>

namespace trailbake {
namespace {

/// Keeps the clip's events sorted, and each only once. Throws unless it lies within the clip.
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

// Unity's .meta files.

std::string line_of(const YAML::Node& node) {
    return fmt::format("line {}", std::max(node.Mark().line, 0) + 1);
}

/// A null node if there is no such key. yaml-cpp would give an invalid one, which throws on use.
YAML::Node yaml_member(const YAML::Node& owner, const char* key) {
    return owner.IsMap() && owner[key].IsDefined() ? owner[key] : YAML::Node();
}

std::string yaml_text(const YAML::Node& owner, const char* key) {
    const YAML::Node value = yaml_member(owner, key);
    return value.IsScalar() ? value.Scalar() : "";
}

double yaml_number(const YAML::Node& owner, const char* key,
                   std::optional<double> fallback = std::nullopt) {
    const std::string text = yaml_text(owner, key);
    const std::optional<double> number = text.empty() ? fallback : to_number(text);
    if (!number) {
        fail("{}: {} is '{:.60}', not a number. Let Unity save the file again",
             line_of(text.empty() ? owner : owner[key]), key, text);
    }
    return *number;
}

/// Throws unless it is a list, or is absent.
YAML::Node yaml_list(const YAML::Node& owner, const char* key) {
    const YAML::Node list = yaml_member(owner, key);
    if (!list.IsSequence() && !list.IsNull()) {
        fail("{}: {} is not a list. Let Unity save the file again", line_of(list), key);
    }
    // Aliases could make a small file stand for a vast one. Each has the place of its anchor.
    int previous = owner.Mark().pos;
    for (const YAML::Node& item : list) {
        if (item.Mark().pos <= std::exchange(previous, item.Mark().pos)) {
            fail(
                "{}: {} uses a YAML alias, which Unity never writes. Let Unity save the file again",
                line_of(owner), key);
        }
    }
    return list;
}

const Clip& find_take(const Scene& scene, const YAML::Node& entry) {
    const std::string name = yaml_text(entry, "takeName");
    if (name.empty() && scene.clips.size() == 1) {
        return scene.clips.front();
    }
    const auto take = std::ranges::find(scene.clips, name, &Clip::name);
    if (take == scene.clips.end()) {
        fail("{}: {} has no take '{}'. It has {}; import it into Unity again",
             line_of(name.empty() ? entry : entry["takeName"]), to_text(scene.path), name,
             scene.clips.empty() ? "none" : nearest_names(name, names_of(scene.clips)));
    }
    return *take;
}

/// Unity counts frames on the file's own timeline, not from the take's start.
Span slice_range(const Clip& take, const YAML::Node& entry) {
    const Span frames{yaml_number(entry, "firstFrame"), yaml_number(entry, "lastFrame")};
    const Span whole{take.start * take.frame_rate, (take.start + take.duration) * take.frame_rate};
    const bool early = frames.from < whole.from - 1;
    if (early || frames.length() < 0 || frames.to > whole.to + 1) {
        fail("{}: frames {:g} to {:g} are not a part of the take '{}', which runs from {:g} to "
             "{:g}. Import the model into Unity again",
             line_of(entry[early ? "firstFrame" : "lastFrame"]), frames.from, frames.to, take.name,
             whole.from, whole.to);
    }
    const auto seconds = [&](double frame) {
        return std::clamp(frame / take.frame_rate - take.start, 0.0, take.duration);
    };
    return {seconds(frames.from), seconds(frames.to)};
}

Clip held_pose(const Clip& take, double time) {
    return with_tracks({.frame_rate = take.frame_rate, .track = take.track},
                       [time](const Track& track, int) { return still_track(track.at(time)); });
}

/// Unity stores a string, an integer and a float with each event. These are the ones that are set.
std::vector<std::string> arguments_of(const YAML::Node& event) {
    constexpr std::array keys{"data", "intParameter", "floatParameter"};
    return filtered(mapped(keys, [&](const char* key) { return yaml_text(event, key); }),
                    [](const std::string& text) { return !text.empty() && text != "0"; });
}

/// Each event under its function's name, and as NAME=VALUE if that function ever has an argument.
void add_unity_events(Clip& clip, const YAML::Node& events) {
    std::set<std::string> take_arguments;
    for (const YAML::Node& event : events) {
        if (!arguments_of(event).empty()) {
            take_arguments.insert(yaml_text(event, "functionName"));
        }
    }
    for (const YAML::Node& event : events) {
        const double share = yaml_number(event, "time");
        const std::string name = yaml_text(event, "functionName");
        std::vector<std::string> arguments = arguments_of(event);
        if (arguments.empty() && take_arguments.contains(name)) {
            arguments = {"0"};
        }
        if (!name.empty()) {
            within(fmt::format("{}: time {:g} is a share of the clip", line_of(event), share), [&] {
                add_event(clip, {name, share * clip.duration});
                for (const std::string& argument : arguments) {
                    add_event(clip, {fmt::format("{}={}", name, argument), share * clip.duration});
                }
            });
        }
    }
}

Clip read_slice(const Scene& scene, const YAML::Node& entry) {
    const Clip& take = find_take(scene, entry);
    const Span range = slice_range(take, entry);
    Clip clip = range.length() > 0 ? trim_clip(take, range) : held_pose(take, range.from);
    clip.animation = take.animation;
    if (yaml_number(entry, "mirror", 0) != 0) {
        clip.mirrored_on_import = true;
        clip = within(line_of(entry["mirror"]), [&] { return mirror_clip(scene.rig, clip); });
    }
    clip.name = yaml_text(entry, "name");
    clip.aliases.clear();
    clip.start = take.start + range.from;
    clip.marked_as_loop = yaml_number(entry, "loopTime", 0) != 0;
    add_unity_events(clip, yaml_list(entry, "events"));
    return clip;
}

void apply_meta(Scene& scene, const Bytes& text) {
    const YAML::Node animations =
        yaml_member(yaml_member(YAML::Load(text), "ModelImporter"), "animations");
    if (!animations.IsMap() || !animations["clipAnimations"].IsDefined()) {
        fail("line 1: it has no ModelImporter with clipAnimations, so it is cut short or is not "
             "a model's. Give the .meta that Unity keeps beside the model");
    }
    std::vector<Clip> clips;
    const YAML::Node entries = yaml_list(animations, "clipAnimations");
    for (const YAML::Node& entry : entries) {
        // Unity also lists the empty take that Mixamo leaves beside the real one.
        const std::string take = yaml_text(entry, "takeName");
        if (take != "Take 001" || entries.size() == 1 || contains(scene.clips, take, &Clip::name) ||
            !contains(scene.clips, "mixamo.com", &Clip::name)) {
            clips.push_back(read_slice(scene, entry));
        }
    }
    // With none, Unity makes a clip of each take.
    if (!clips.empty()) {
        make_names_unique(clips);
        scene.clips = std::move(clips);
        add_clip_aliases(scene);
    }
}

/// The file beside it, or else the one file of that name: "hero.fbx" for "hero.fbx.meta".
Scene* described_scene(std::span<Scene> scenes, const Path& meta) {
    const Path model = meta.parent_path() / meta.stem();
    std::vector<Scene*> named;
    for (Scene& scene : scenes) {
        std::error_code missing;
        if (std::filesystem::equivalent(scene.path, model, missing)) {
            return &scene;
        }
        if (lower_case(to_text(scene.path.filename())) == lower_case(to_text(model.filename())) ||
            !model.has_extension()) {
            named.push_back(&scene);
        }
    }
    return named.size() == 1 ? named.front() : nullptr;
}

} // namespace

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

void apply_unity_metas(std::span<Scene> scenes, const std::vector<Path>& metas) {
    std::set<const Scene*> described;
    for (const Path& meta : metas) {
        const std::string text = read_text_file(meta);
        Scene* scene = described_scene(scenes, meta);
        // A glob takes in the files of a recipe's other inputs too.
        std::error_code missing;
        if (metas.size() > 1 &&
            std::filesystem::exists(meta.parent_path() / meta.stem(), missing) &&
            scene == nullptr) {
            continue;
        }
        within(to_text(meta), [&] {
            if (scene == nullptr) {
                fail("it describes '{}', which is neither the input nor one file of --clips-from. "
                     "Give the .meta that Unity keeps beside the model, under its own name",
                     to_text(meta.stem()));
            }
            if (!described.insert(scene).second) {
                fail("another .meta describes {} too. Give one", to_text(scene->path));
            }
            try {
                apply_meta(*scene, text);
            } catch (const YAML::Exception& error) {
                fail("line {}: not valid YAML: {}. Let Unity save the file again",
                     std::max(error.mark.line, 0) + 1, error.msg);
            }
        });
    }
}

} // namespace trailbake
