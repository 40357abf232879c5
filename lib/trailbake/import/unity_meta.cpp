#include "trailbake/anim/edits.h"
#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/events.h"

#include <yaml-cpp/yaml.h>

#include <set>

namespace trailbake {
namespace {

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
    std::vector<std::string> arguments{yaml_text(event, "data"), yaml_text(event, "intParameter"),
                                       yaml_text(event, "floatParameter")};
    std::erase_if(arguments, [](const std::string& text) { return text.empty() || text == "0"; });
    return arguments;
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
