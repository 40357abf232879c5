#include "trailbake/bake/unmarked_clips.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/event_times.h"
#include "trailbake/core/text.h"

#include <set>

namespace trailbake {
namespace {

bool is_chosen_by_name(const Task& task, const Scene& scene, const Clip& clip) {
    return task.chosen_by.empty() ||
           std::ranges::any_of(task.chosen_by, [&](const std::string& name) {
               return name == clip.name ||
                      (!is_glob(name) && &find_clip(scene.clips, name) == &clip);
           });
}

/// The first event that the job names and the clip lacks. Other faults are left for the bake.
std::optional<std::string> missing_event(const Job& job, const Scene& scene, const Clip& clip) {
    try {
        resolve(job, scene, clip);
    } catch (const MissingEvent& missing) {
        return missing.name;
    } catch (const Error&) {
        return std::nullopt;
    }
    return std::nullopt;
}

std::set<std::string> event_names(const Scene& scene) {
    std::set<std::string> names;
    for (const Clip& clip : scene.clips) {
        for (const Event& event : clip.events) {
            names.insert(event.name);
        }
    }
    return names;
}

} // namespace

Task without_unmarked_clips(const Task& task, const Scene& scene, std::vector<std::string>& notes) {
    const std::set<std::string> known = event_names(scene);
    if (known.empty()) {
        return task;
    }
    Task kept = task;
    kept.clips.clear();
    kept.clip_jobs.clear();
    for (std::size_t index = 0; index < task.clips.size(); ++index) {
        const Clip& clip = *task.clips[index];
        const Job& job = task.clip_jobs.empty() ? task.shared->job : task.clip_jobs[index];
        const std::optional<std::string> missing = missing_event(job, scene, clip);
        if (!missing) {
            kept.clips.push_back(&clip);
            kept.clip_jobs.insert(kept.clip_jobs.end(), task.clip_jobs.empty() ? 0 : 1, job);
            continue;
        }
        constexpr std::size_t most_listed = 20;
        const std::vector<std::string> names(known.begin(), known.end());
        if (!known.contains(*missing)) {
            fail("there is no event '@{}' in any clip. The events are {}", *missing,
                 nearest_names(*missing, names, most_listed));
        }
        if (is_chosen_by_name(task, scene, clip)) {
            within(fmt::format("clip '{}'", clip.name), [&] { resolve(job, scene, clip); });
        }
        notes.push_back(fmt::format("{}: has no event '@{}', so it gets no {}", clip.name, *missing,
                                    kind_row(job.kind).name));
    }
    // The first clip's own options stand for the file's, if the common ones do not fit it.
    if (!kept.clip_jobs.empty() && missing_event(task.shared->job, scene, *kept.clips.front())) {
        SharedWork shared = *task.shared;
        shared.job = kept.clip_jobs.front();
        kept.shared = std::make_shared<const SharedWork>(std::move(shared));
    }
    return kept;
}

} // namespace trailbake
