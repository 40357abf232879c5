#include "trailbake/batch/targets.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"
#include "trailbake/import/fbx/document.h"
#include "trailbake/import/gltf/file.h"

namespace trailbake {
namespace {

/// The bake's job with the overrides that select a clip, whose text is added to `text`.
Job job_for(const RecipeBake& bake, const Clip& clip, std::string& text) {
    Draft draft = bake.draft;
    for (const Override& change : bake.overrides) {
        if (selects_clip(change.clips, clip)) {
            apply_override(draft, change);
            text += Json{clip.name, change.text}.dump();
        }
    }
    return finish_job(std::move(draft));
}

/// The clips of one file share a mesh and a material, so not every option can differ among them.
void override_in_shared_file(Target& target, const RecipeBake& bake) {
    Task& task = target.tasks.front();
    for (const Clip* clip : task.clips) {
        const Job own = job_for(bake, *clip, target.text);
        Job& job = task.clip_jobs.emplace_back(task.shared->job);
        for (const Option& option : kind_row(job.kind).options) {
            if (option.varies == Option::Varies::by_clip) {
                option.copy(job, own);
            } else if (!option.same(own, bake.job)) {
                fail("'{}' cannot differ for '{}', which shares its file with other clips. Put "
                     "{{clip}} in the output's name",
                     option.name, clip->name);
            }
        }
        std::ranges::copy(files_named(own), std::back_inserter(target.files));
    }
}

void add_targets(InputPlan& plan, const RecipeBake& bake, const Scene& scene) {
    const Plan common = make_plan(bake.job, scene);
    plan.notes.insert(plan.notes.end(), common.notes.begin(), common.notes.end());
    std::vector<Target> targets;
    for (const Task& task : common.tasks) {
        Target& target =
            targets.emplace_back(Target{{task}, bake.text, files_named(bake.job), bake.place});
        if (task.clips.size() != 1) {
            override_in_shared_file(target, bake);
        } else if (Job own = job_for(bake, *task.clips.front(), target.text);
                   target.text != bake.text) {
            own.clips = {task.clips.front()->name};
            target.tasks = make_plan(own, scene).tasks;
            target.files = files_named(own);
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
        first.text += target.text;
        first.files.insert(first.files.end(), target.files.begin(), target.files.end());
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
        if (!output.bytes.empty() && scene.fbx) {
            copy.fbx = fbx::read_document(output.bytes);
        } else if (!output.bytes.empty()) {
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
    for (const std::string& pattern : bake.job.clips) {
        if (is_glob(pattern)) {
            add("clip", pattern);
        }
    }
    for (const Override& change : bake.overrides) {
        add("overrides", change.clips);
    }
    return patterns;
}

} // namespace trailbake
