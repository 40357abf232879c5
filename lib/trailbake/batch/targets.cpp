#include "trailbake/batch/targets.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/options/option.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {
namespace {

Request request_for(const RecipeBake& bake, const Clip& clip) {
    Request request = bake.request;
    for (const Override& change : bake.overrides) {
        if (selects_clip(change.clips, clip)) {
            request.settings = overridden(std::move(request.settings), change.settings);
        }
    }
    return request;
}

/// The clips of one file share a mesh and a material, so only their timing can differ.
void check_only_timing_differs(const Request& request, const RecipeBake& bake, const Clip& clip) {
    for (const Option& option : options_of(request.kind)) {
        const auto words = [&](const Settings& settings) {
            return settings.contains(option.name) ? settings.at(option.name)
                                                  : std::vector<std::string>();
        };
        if (option.group != "Timing" && words(request.settings) != words(bake.request.settings)) {
            fail(
                "'{}' cannot differ for '{}', which shares its file with other clips. Put {{clip}} "
                "in the output's name",
                option.name, clip.name);
        }
    }
}

void override_timing(Target& target, const RecipeBake& bake) {
    Task& task = target.tasks.front();
    SharedWork work = *task.shared;
    for (const Clip* clip : task.clips) {
        Request request = request_for(bake, *clip);
        check_only_timing_differs(request, bake, *clip);
        work.clip_jobs.push_back(work.job);
        work.clip_jobs.back().trail.timing = make_job(request, clip->frame_rate).trail.timing;
        target.requests.push_back(std::move(request));
    }
    task.shared = std::make_shared<const SharedWork>(std::move(work));
}

void add_targets(InputPlan& plan, const RecipeBake& bake, const Scene& scene) {
    const Plan common = make_plan(bake.request, scene);
    plan.notes.insert(plan.notes.end(), common.notes.begin(), common.notes.end());
    std::vector<Target> targets;
    for (const Task& task : common.tasks) {
        Target& target = targets.emplace_back(Target{{task}, {bake.request}, bake.place});
        if (task.clips.size() != 1) {
            override_timing(target, bake);
        } else if (Request own = request_for(bake, *task.clips.front());
                   own.settings != bake.request.settings) {
            own.settings["clip"] = {task.clips.front()->name};
            target = {make_plan(own, scene).tasks, {own}, bake.place};
        }
    }
    plan.targets.insert(plan.targets.end(), targets.begin(), targets.end());
}

bool can_share_file(const Target& first, const Target& second) {
    const Job& job = second.tasks.front().shared->job;
    return job.playback.embed &&
           std::all_of(first.tasks.begin(), first.tasks.end(), [&](const Task& task) {
               return task.shared->job.playback.embed && task.shared->job.name != job.name;
           });
}

std::vector<Target> join_embedded(std::vector<Target> targets) {
    std::vector<Target> joined_targets;
    std::map<Path, std::size_t> by_output;
    for (Target& target : targets) {
        const auto entry = by_output.emplace(target.tasks.front().output, joined_targets.size());
        if (entry.second || !can_share_file(joined_targets[entry.first->second], target)) {
            joined_targets.push_back(std::move(target));
            continue;
        }
        Target& first = joined_targets[entry.first->second];
        first.tasks.push_back(target.tasks.front());
        first.requests.insert(first.requests.end(), target.requests.begin(), target.requests.end());
    }
    return joined_targets;
}

} // namespace

InputPlan plan_targets(const std::vector<const RecipeBake*>& bakes, const Scene& scene) {
    InputPlan plan;
    for (const RecipeBake* bake : bakes) {
        try {
            add_targets(plan, *bake, scene);
        } catch (const Error& error) {
            plan.failures.push_back(bake->place + ": " + error.what());
        }
    }
    plan.targets = join_embedded(std::move(plan.targets));
    return plan;
}

Output run_target(const Target& target, const Scene& scene) {
    Output output = run_task(target.tasks.front(), scene);
    for (const Task& task : std::span(target.tasks).subspan(1)) {
        // The character's own nodes and clips keep their numbers in the copy.
        Scene copy = scene;
        if (!output.bytes.empty()) {
            copy.gltf = std::make_shared<const GltfFile>(read_gltf_file(output.bytes, scene.path));
        }
        Output next = run_task(task, copy);
        output.notes.insert(output.notes.end(), next.notes.begin(), next.notes.end());
        output.files_read.insert(output.files_read.end(), next.files_read.begin(),
                                 next.files_read.end());
        if (!next.bytes.empty()) {
            output.bytes = std::move(next.bytes);
            output.summary += (output.summary.empty() ? "" : "; then ") + next.summary;
            output.error = std::max(output.error, next.error);
        }
    }
    return output;
}

std::set<std::string> clip_patterns(const RecipeBake& bake, const Scene* scene) {
    std::set<std::string> patterns;
    const auto add = [&](const char* key, const std::string& pattern) {
        const auto selected = [&](const Clip& clip) { return selects_clip(pattern, clip); };
        if (scene == nullptr || std::any_of(scene->clips.begin(), scene->clips.end(), selected)) {
            patterns.insert(fmt::format("{}.{}: '{}'", bake.place, key, pattern));
        }
    };
    if (const auto clips = bake.request.settings.find("clip");
        clips != bake.request.settings.end()) {
        for (const std::string& pattern : clips->second) {
            if (is_glob(pattern)) {
                add("clip", pattern);
            }
        }
    }
    for (const Override& change : bake.overrides) {
        add("overrides", change.clips);
    }
    return patterns;
}

} // namespace trailbake
