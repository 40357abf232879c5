#include "trailbake/anim/names.h"
#include "trailbake/batch/recipe.h"

namespace trailbake {
namespace {

/// The bake's job with the overrides that select a clip, whose text is added to `text`.
Job job_for(const RecipeBake& bake, const Clip& clip, std::string& text) {
    Draft draft = bake.draft;
    for (const Override& change : bake.overrides) {
        if (selects_clip(change.clips, clip)) {
            draft = overridden(std::move(draft), change);
            text += Json{clip.name, change.text}.dump();
        }
    }
    return finish_job(std::move(draft));
}

/// The clips of one file share a mesh and a material, so not every option can differ among them.
void override_in_shared_file(Target& target, const RecipeBake& bake, const Scene& scene) {
    Task& task = target.tasks.front();
    for (const Clip* clip : task.casting.clips) {
        Job own = job_for(bake, *clip, target.text);
        for (const Option& option : kind_row(own.kind).options) {
            if (option.varies != Option::Varies::by_clip && !option.same(own, bake.job)) {
                fail("'{}' cannot differ for '{}', which shares its file with other clips. Put "
                     "{{clip}} in the output's name",
                     option.name, clip->name);
            }
        }
        BladeOptions& blade = own.trail.blade;
        if (own.kind == Kind::trail && has_blade_to_find(blade)) {
            if (blade.mesh == bake.job.trail.blade.mesh &&
                blade.bone == bake.job.trail.blade.bone) {
                const BladeOptions& found = task.shared->job.trail.blade;
                std::tie(blade.bone, blade.base, blade.tip, blade.weapon) =
                    std::tie(found.bone, found.base, found.tip, found.weapon);
            } else {
                resolve_blade(blade, scene);
            }
        }
        task.casting.clip_jobs[clip] = std::move(own);
    }
}

/// The effect's name, unless it is only its kind's, and its weapon.
std::string label_of(const Job& job) {
    const Path& weapon = job.trail.blade.weapon.file;
    if (!weapon.empty()) {
        return fmt::format("{} of {}", job.name, to_text(weapon.filename()));
    }
    return job.name == kind_row(job.kind).name ? "" : job.name;
}

/// `baker` is kept from one weapon of the recipe's entry to the next.
std::vector<Target> plan_bake(const RecipeBake& bake, const Scene& scene, Baker& baker) {
    if (baker) {
        std::ranges::for_each(files_named(bake.job), depend_on); // It has read the textures.
    }
    const std::vector<Task> tasks = make_plan(bake.job, scene, baker);
    baker = tasks.front().shared->baker;
    std::vector<Target> targets;
    for (const Task& task : tasks) {
        Target& target = targets.emplace_back(Target{{task}, bake.text});
        if (task.casting.clips.size() != 1) {
            override_in_shared_file(target, bake, scene);
        } else if (Job own = job_for(bake, *task.casting.clips.front(), target.text);
                   target.text != bake.text) {
            if (task.casting.clips.front() != &flight_clip()) {
                own.clips = {task.casting.clips.front()->name};
            }
            target.tasks = make_plan(own, scene);
            target.tasks.front().casting.chosen_by = task.casting.chosen_by;
        }
        target.tasks.front().place = bake.place;
        target.tasks.front().label = label_of(target.tasks.front().shared->job);
    }
    return targets;
}

bool can_share_file(const Target& first, const Target& second) {
    const Job& job = second.tasks.front().shared->job;
    if (can_be_packed(job)) {
        return first.tasks.front().place == second.tasks.front().place;
    }
    return job.playback.embed && std::ranges::all_of(first.tasks, [&](const Task& task) {
               return task.shared->job.playback.embed && task.shared->job.name != job.name;
           });
}

std::vector<Target> join_by_output(std::vector<Target> targets) {
    std::vector<Target> joined_targets;
    std::map<Path, std::size_t> by_output;
    for (Target& target : targets) {
        const auto entry =
            by_output.emplace(real_path(target.tasks.front().output), joined_targets.size());
        if (entry.second || !can_share_file(joined_targets[entry.first->second], target)) {
            joined_targets.push_back(std::move(target));
            continue;
        }
        Target& first = joined_targets[entry.first->second];
        first.tasks.push_back(target.tasks.front());
        first.text += target.text;
        first.files.merge(target.files);
        for (Task* task : {&first.tasks.front(), &first.tasks.back()}) {
            const Job& job = task->shared->job;
            task->label = task->label.empty() && job.playback.embed ? job.name : task->label;
        }
    }
    return joined_targets;
}

/// For a bake that cannot be planned.
void block_outputs(InputPlan& plan, const RecipeBake& bake, const Scene* scene) {
    std::vector<const Clip*> clips;
    try {
        if (scene != nullptr) {
            clips = select_clips(scene->clips, bake.job.clips);
        }
    } catch (const Error&) {
        // The choice of clips is itself at fault, so any may be meant.
    }
    std::vector<Job> jobs = mapped(
        bake.overrides, [&](const Override& change) { return overridden(bake.draft, change).job; });
    jobs.push_back(bake.job);
    for (Job& job : filtered(jobs, [](const Job& each) { return each.playback.embed; })) {
        if (std::error_code missing; !std::filesystem::exists(job.import.input, missing)) {
            job = with_any(job, "{input}");
        }
        if (clips.empty()) {
            plan.blocked.push_back({output_glob(job), bake.place});
        }
        for (const Clip* clip : clips) {
            const std::string& name = job.clip_name.empty() ? clip->name : job.clip_name;
            plan.blocked.push_back(
                {name.empty() ? output_glob(job) : path_identity(output_path(job, name)),
                 bake.place});
        }
    }
}

} // namespace

std::vector<Target> plan_targets(InputPlan& plan, const Scene* scene) {
    std::vector<Target> targets;
    std::map<std::string, Baker> bakers;
    for (const RecipeBake* bake : plan.bakes) {
        plan.patterns.merge(clip_patterns(*bake, scene));
        if (scene == nullptr) {
            block_outputs(plan, *bake, scene);
            continue;
        }
        Context context;
        const auto plan_heard = [&] {
            return in_context(context,
                              [&] { return plan_bake(*bake, *scene, bakers[bake->place]); });
        };
        const auto plan_labelled = [&] { return within(label_of(bake->job), plan_heard); };
        try {
            for (Target& target : within_value(bake->place, plan_labelled)) {
                targets.emplace_back(std::move(target)).files = context.files;
            }
            append(plan.context.notes, context.notes);
        } catch (const Error& error) {
            plan.failures.push_back(error);
            block_outputs(plan, *bake, scene);
        }
    }
    return join_by_output(std::move(targets));
}

std::set<std::string> clip_patterns(const RecipeBake& bake, const Scene* scene) {
    std::set<std::string> patterns;
    const auto add = [&](const char* key, const std::string& pattern) {
        if (scene == nullptr || selects_any(pattern, scene->clips)) {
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
