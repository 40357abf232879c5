#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/scene.h"

#include <array>
#include <set>

namespace trailbake {
namespace {

/// In lower case, without the number that tells one such name from the next.
std::string name_stem(std::string_view name) {
    return lower_case(name.substr(0, name.find_last_not_of("0123456789#._ ") + 1));
}

/// Blender joins the object, the action and, once imported from FBX, the layer with "|". Its glTF
/// exporter adds "_object" as well.
std::string action_name(std::string_view name) {
    std::vector<std::string_view> parts = split(name, '|');
    const std::string last = name_stem(parts.back());
    if (parts.size() > 2 && (last == "layer" || last == "baselayer" || last == "base layer" ||
                             last == "baseanimation")) {
        parts.pop_back();
    }
    std::string_view action = parts.back();
    const std::string object = fmt::format("_{}", parts.front());
    if (parts.size() > 1 && action.ends_with(object) && action != object) {
        action.remove_suffix(object.size());
    }
    return std::string(action);
}

} // namespace

bool is_generic_clip_name(std::string_view name) {
    constexpr std::array<std::string_view, 13> generic{
        "",           "action",       "anim",   "animation",  "animstack", "armatureaction",
        "clip",       "default take", "motion", "mixamo.com", "scene",     "take",
        "unreal take"};
    return contains(generic, name_stem(action_name(name)));
}

void add_clip_aliases(Scene& scene) {
    for (Clip& clip : scene.clips) {
        if (std::string action = action_name(clip.name); action != without_namespace(clip.name)) {
            clip.aliases.push_back(std::move(action));
        }
    }
    const std::string stem = to_text(scene.path.stem());
    if (selects_any(stem, scene.clips)) {
        return;
    }
    for (Clip& clip : scene.clips) {
        if (is_generic_clip_name(clip.name)) {
            clip.aliases.push_back(stem);
        }
    }
}

void name_borrowed_clips(Scene& scene) {
    const std::string stem = to_text(scene.path.stem());
    const bool stem_is_free = !selects_any(stem, scene.clips);
    const auto by_stem = [&](const Clip& clip) { return selects_clip(stem, clip); };
    const bool stem_is_shared = std::ranges::count_if(scene.clips, by_stem) > 1;
    for (Clip& clip : scene.clips) {
        if (stem_is_free) {
            clip.aliases.push_back(stem);
        } else if (is_generic_clip_name(clip.name)) {
            clip.aliases.push_back(clip.name);
            clip.name = by_stem(clip) && !stem_is_shared ? stem : stem + "|" + clip.name;
        }
    }
}

void add_borrowed_clips(std::vector<Clip>& own, std::vector<Clip> borrowed,
                        const std::vector<std::string>& stems) {
    std::map<std::string, int> uses;
    std::set<std::string> actions;
    for (const Clip& clip : borrowed) {
        ++uses[clip.name];
        actions.insert(action_name(clip.name));
    }
    std::erase_if(own, [&](const Clip& clip) { return actions.contains(action_name(clip.name)); });
    for (std::size_t index = 0; index < borrowed.size(); ++index) {
        Clip& clip = own.emplace_back(std::move(borrowed[index]));
        if (uses[clip.name] > 1 && clip.name != stems[index]) {
            clip.aliases.push_back(clip.name);
            clip.name = stems[index] + "|" + clip.name;
        }
    }
    make_names_unique(own);
}

} // namespace trailbake
