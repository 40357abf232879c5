#include "trailbake/import/import.h"

#include "trailbake/core/fail.h"
#include "trailbake/import/clip_names.h"
#include "trailbake/import/format.h"
#include "trailbake/import/retarget/retarget.h"

#include <span>

namespace trailbake {
namespace {

/// One number cannot be right for files in different units. It goes to those that state no unit;
/// if all do, to the rig's file and those that state the same as it.
void apply_unit_scale(std::vector<Scene>& scenes, double metres_per_unit) {
    const bool all_state = std::all_of(scenes.begin(), scenes.end(),
                                       [](const Scene& scene) { return scene.states_unit; });
    const double stated = scenes.front().metres_per_unit;
    for (Scene& scene : scenes) {
        if (all_state ? scene.metres_per_unit == stated : !scene.states_unit) {
            set_unit(scene, metres_per_unit);
        }
    }
}

void borrow_clips(Scene& scene, std::span<Scene> sources, bool unit_is_given) {
    std::vector<Clip> clips;
    std::vector<std::string> stems;
    for (Scene& source : sources) {
        name_borrowed_clips(source);
        const std::vector<Clip> moved = within(to_text(source.path), [&] {
            return retarget_clips(scene, source, source.states_unit || !unit_is_given);
        });
        clips.insert(clips.end(), moved.begin(), moved.end());
        stems.resize(clips.size(), to_text(source.path.stem()));
        scene.side_files.push_back(source.path);
        scene.side_files.insert(scene.side_files.end(), source.side_files.begin(),
                                source.side_files.end());
    }
    add_borrowed_clips(scene.clips, std::move(clips), stems);
}

} // namespace

Scene read_scene(Bytes bytes, const Path& path) {
    return within(to_text(path), [&] {
        const std::size_t size = bytes.size();
        Scene scene = detect_format(bytes, path)(std::move(bytes), path);
        scene.bytes = size;
        for (const Path& side_file : scene.side_files) {
            scene.bytes += std::filesystem::file_size(side_file);
        }
        add_clip_aliases(scene);
        return scene;
    });
}

Scene load_scene(const ImportOptions& options) {
    std::vector<Scene> scenes;
    scenes.reserve(1 + options.clips_from.size());
    scenes.push_back(read_scene(read_file(options.input), options.input));
    for (const Path& path : options.clips_from) {
        // A glob such as "*.fbx" takes in the rig's own file too.
        const auto same_file = [&](const Scene& scene) {
            std::error_code missing;
            return std::filesystem::equivalent(scene.path, path, missing);
        };
        if (std::none_of(scenes.begin(), scenes.end(), same_file)) {
            scenes.push_back(read_scene(read_file(path), path));
        }
    }
    if (options.unit_scale) {
        apply_unit_scale(scenes, *options.unit_scale);
    }
    borrow_clips(scenes.front(), std::span(scenes).subspan(1), options.unit_scale.has_value());
    return std::move(scenes.front());
}

} // namespace trailbake
