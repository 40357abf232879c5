#include "trailbake/bake/pipeline.h"

#include "trailbake/bake/draft.h"
#include "trailbake/bake/pixels.h"
#include "trailbake/bake/plan.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/write/bounds.h"
#include "trailbake/write/embedding.h"

namespace trailbake {
namespace {

std::string check_task(const Effect& effect, const Performance& performance, const Task& task,
                       const Scene& scene) {
    return gate_failures(effect, performance, [&](const auto& change) {
        Job job = task.shared->job;
        Casting casting = task.casting;
        change(job);
        std::ranges::for_each(casting.clip_jobs, change);
        Context unheard;
        return in_context(unheard,
                          [&] { return task.shared->baker(perform(job, casting, scene)); });
    });
}

/// The task without the clips that are past their gate.
Task without_failures(Task task, const Effect& effect, const Performance& performance) {
    Casting& casting = task.casting;
    for (std::size_t index = effect.reports.size(); index-- > 0;) {
        if (const Report& report = effect.reports[index]; !passes(report, task.shared->job)) {
            const auto cast =
                static_cast<std::ptrdiff_t>(performance.clips[report.clip.value_or(0)].cast);
            casting.clips.erase(casting.clips.begin() + cast);
            if (!casting.clip_jobs.empty()) {
                casting.clip_jobs.erase(casting.clip_jobs.begin() + cast);
            }
        }
    }
    return task;
}

HostClip host_clip(const Performed& played, const Job& job) {
    return {played.clip, played.sources, job.smooth.tolerance, job.playback.key_rate};
}

/// What `clip` embeds: an effect with no name, and nothing but its clips.
EffectFile only_clips(const Performance& performance) {
    EffectFile file;
    for (const Performed& played : performance.clips) {
        if (played.clip.animation) {
            fail("'{}' is the character's own clip already. Add an edit, such as --blend, --range "
                 "or --mirror, or a --clip-name",
                 played.clip.name);
        }
        file.clips.push_back(host_clip(played, performance.common.job));
    }
    return file;
}

EffectFile to_effect_file(Effect effect, const Performance& performance) {
    const Job& job = performance.common.job;
    const OutputFormat& format = effect_format(job.output);
    const auto is_between_frames = [](const Animation& animation) { return animation.rate == 0; };
    if (format.keys_on_frames && std::ranges::any_of(effect.baked.animations, is_between_frames)) {
        note("{} holds keys only on frames, and this bake has some between them. Between frames "
             "the error may be larger than reported",
             format.name);
    }
    EffectFile file{.name = job.name, .metadata = make_metadata(effect, performance)};
    for (const Report& report : effect.reports) {
        if (report.clip) {
            file.clips.push_back(host_clip(performance.clips[*report.clip], job));
        }
    }
    file.baked = std::move(effect.baked);
    // A rope's rest pose is meant to show, and its chain's keys would be too small for Godot.
    if (format.keys_on_frames && file.baked.playback == Playback::skinned &&
        (job.kind == Kind::trail ||
         (job.playback.embed && job.playback.engine == Engine::unreal))) {
        shrink_bind_pose(file.baked);
    }
    const BladeOptions& blade = job.trail.blade;
    file.weapon = blade.weapon.file.empty() ? blade.mesh : to_text(blade.weapon.file.stem());
    file.sections = std::move(effect.sections);
    if (job.rope.in_pixels && format.has_sections) {
        convert_to_pixels(file);
    }
    return file;
}

void write_samples(Output& output, Effect effect, const Performance& performance) {
    const Samples samples{std::move(effect.paths), mapped(performance.clips, &Performed::blend)};
    for (const BonePath& path : samples.paths) {
        output.counts["samples"] += path.poses.size();
    }
    output.bytes = samples_format(output.path).write_samples(samples);
    output.summary =
        fmt::format("{}, {} samples", format_size(output.bytes.size()), output.counts["samples"]);
}

/// Adds the task's effect, if it draws anything, to those of the output.
void bake_task(Output& output, std::vector<EffectFile>& effects, const Task& task,
               const Scene& scene) {
    const Performance performance = perform(task.shared->job, task.casting, scene);
    if (performance.clips.empty() && !task.casting.clips.empty()) {
        return;
    }
    Effect effect = task.shared->baker(performance);
    if (task.shared->job.kind == Kind::clip) {
        effects.push_back(only_clips(performance));
        output.counts["clips"] = performance.clips.size();
    } else if (!effect.paths.empty()) {
        write_samples(output, std::move(effect), performance);
    } else if (!effect.reports.empty()) {
        if (const std::string failures = check_task(effect, performance, task, scene);
            !failures.empty()) {
            // One clip does not stop the others, unless the user set the limit.
            const Job& job = task.shared->job;
            if (job.playback.max_error ||
                std::ranges::none_of(effect.reports,
                                     [&](const Report& report) { return passes(report, job); })) {
                throw Error(failures);
            }
            note("{}left out: {}", warning_mark, failures);
            bake_task(output, effects, without_failures(task, effect, performance), scene);
            return;
        }
        output.error = std::max(output.error, to_micrometres(worst_report(effect).error.distance));
        output.summary =
            (task.label.empty() ? "" : task.label + ": ") + summarise(effect, performance);
        effects.push_back(to_effect_file(std::move(effect), performance));
        for (const auto& count : effects.back().metadata.at("counts").items()) {
            output.counts[count.key()] += count.value().get<std::size_t>();
        }
    }
}

void write_effects(Output& output, std::vector<EffectFile> effects, const Scene& scene,
                   const Job& job, bool is_pack) {
    const OutputFormat& format = effect_format(output.path);
    if (job.playback.engine == Engine::godot) {
        output.beside =
            godot_import_files(output.path, effects.front().metadata.value("key_rate", 30.0));
    }
    if (is_pack) {
        output.summary =
            fmt::format(", a pack of {} trails, {} vertices, {} triangles; worst error {:.2f} mm",
                        effects.size(), output.counts["vertices"], output.counts["triangles"],
                        output.error * 1000);
    }
    if (!job.playback.embed) {
        output.bytes =
            format.write(is_pack ? make_pack(std::move(effects)) : std::move(effects.front()));
        output.summary.insert(0, format_size(output.bytes.size()));
        return;
    }
    Embedding embedding = plan_embedding(std::move(effects), scene);
    output.summary += describe_embedding(embedding);
    output.bytes = format.embed(std::move(embedding));
    const auto sizes = std::minmax({output.bytes.size(), scene.bytes});
    output.summary.insert(0, fmt::format("{} ({} {})", format_size(output.bytes.size()),
                                         format_size(sizes.second - sizes.first),
                                         sizes.first == scene.bytes ? "added" : "less"));
}

std::vector<Output> bake_jobs(const std::vector<Job>& jobs) {
    Context shared;
    return in_context(shared, [&] {
        const Scene scene = load_input(jobs.front().import);
        const std::vector<std::vector<Task>> plan = plan_outputs(jobs, scene);
        const std::set<Path> read = shared.files;
        return mapped(plan, [&](const std::vector<Task>& tasks) {
            Output output = run_tasks(tasks, scene);
            append(output.files_read, read);
            return output;
        });
    });
}

/// Runs a task's work. Its notes and errors name the effect by `label`.
void run_heard(Output& output, const Task& task, const std::string& label, const Scene& scene,
               const std::function<void()>& work) {
    Context context;
    within_value(task.place, [&] {
        within(label, [&] { within_input(scene, [&] { in_context(context, work); }); });
    });
    for (const std::string& text : distinct(context.notes)) {
        output.notes.push_back(label.empty() ? text : fmt::format("{}: {}", label, text));
    }
    append(output.files_read, context.files);
}

/// What one task adds to its file.
struct Share {
    Output output;
    std::vector<EffectFile> effects;
    std::optional<Error> failure;
};

Share bake_share(Task task, const Scene& scene, bool in_pack) {
    task.casting.in_pack = in_pack;
    Share share{{task.output}};
    try {
        run_heard(share.output, task, task.label, scene,
                  [&] { bake_task(share.output, share.effects, task, scene); });
    } catch (const Error& error) {
        share.failure = error;
        share.output.notes = {fmt::format("{}left out: {}", warning_mark, error.what())};
    }
    return share;
}

} // namespace

Output run_tasks(std::span<const Task> tasks, const Scene& scene) {
    const Job& job = tasks.front().shared->job;
    const bool is_pack = tasks.size() > 1 && can_be_packed(job);
    std::vector<Share> shares = mapped_in_parallel(
        tasks, [&](const Task& task) { return bake_share(task, scene, is_pack); });
    const bool may_leave_out =
        is_pack && !job.playback.max_error &&
        std::ranges::any_of(shares, [](const Share& share) { return !share.effects.empty(); });
    Output output{tasks.front().output};
    std::vector<EffectFile> effects;
    for (Share& share : shares) {
        if (share.failure && !may_leave_out) {
            throw Error(*share.failure);
        }
        if (!share.output.bytes.empty()) {
            return std::move(share.output); // Samples are a whole file.
        }
        append(output.notes, share.output.notes);
        append(output.files_read, share.output.files_read);
        output.error = std::max(output.error, share.output.error);
        for (const auto& count : share.output.counts) {
            output.counts[count.first] += count.second;
        }
        if (!share.effects.empty()) {
            if (!share.output.summary.empty()) {
                output.summary += (effects.empty() ? ", " : "; then ") + share.output.summary;
            }
            effects.push_back(std::move(share.effects.front()));
        }
    }
    if (!effects.empty()) {
        run_heard(output, tasks.front(), "", scene,
                  [&] { write_effects(output, std::move(effects), scene, job, is_pack); });
    }
    return output;
}

std::vector<Output> bake(const Job& job) {
    return bake_jobs({finish_job(read_job(job))});
}

std::vector<Output> bake(const Request& request) {
    return bake_jobs(finish_request(request));
}

} // namespace trailbake
