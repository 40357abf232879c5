#include "trailbake/bake/pipeline.h"

#include "trailbake/bake/draft.h"
#include "trailbake/bake/gate.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/bake/plan.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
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
        Effect again;
        Context unheard;
        in_context(unheard, [&] { again = task.shared->baker(perform(job, casting, scene)); });
        return again;
    });
}

/// The task without the clips that are past their gate.
Task without_failures(Task task, const Effect& effect, const Performance& performance) {
    Casting& casting = task.casting;
    for (auto report = effect.reports.rbegin(); report != effect.reports.rend(); ++report) {
        if (!passes(*report, task.shared->job)) {
            const auto cast =
                static_cast<std::ptrdiff_t>(performance.clips[report->clip.value_or(0)].cast);
            casting.clips.erase(casting.clips.begin() + cast);
            if (!casting.clip_jobs.empty()) {
                casting.clip_jobs.erase(casting.clip_jobs.begin() + cast);
            }
        }
    }
    return task;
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
            const Performed& played = performance.clips[*report.clip];
            file.clips.push_back(
                {played.clip, played.sources, job.smooth.tolerance, job.playback.key_rate});
        }
    }
    file.baked = std::move(effect.baked);
    file.sections = std::move(effect.sections);
    return file;
}

void write_samples(Output& output, Effect effect, const Performance& performance) {
    Samples samples{std::move(effect.paths)};
    std::ranges::transform(performance.clips, std::back_inserter(samples.blends),
                           &Performed::blend);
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
    if (!effect.paths.empty()) {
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
            note("left out: {}", failures);
            bake_task(output, effects, without_failures(task, effect, performance), scene);
            return;
        }
        output.error = std::max(output.error, to_micrometres(worst_report(effect).error.distance));
        output.summary += fmt::format("{}{}{}", effects.empty() ? ", " : "; then ",
                                      task.label.empty() ? "" : task.label + ": ",
                                      summarise(effect, performance));
        effects.push_back(to_effect_file(std::move(effect), performance));
        for (const auto& count : effects.back().metadata.at("counts").items()) {
            output.counts[count.key()] += count.value().get<std::size_t>();
        }
    }
}

void write_effects(Output& output, std::vector<EffectFile> effects, const Scene& scene,
                   bool embed) {
    const OutputFormat& format = effect_format(output.path);
    if (!embed) {
        output.bytes = format.write(std::move(effects.front()));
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

std::vector<Output> bake_draft(Draft draft) {
    const Job job = finish_job(std::move(draft));
    std::vector<Output> outputs;
    Context shared;
    in_context(shared, [&] {
        const Scene scene = load_input(job.import);
        const std::vector<Task> tasks = make_plan(job, scene);
        const std::set<Path> read = shared.files;
        for (const Task& task : tasks) {
            outputs.push_back(run_tasks({&task, 1}, scene));
            std::ranges::copy(read, std::back_inserter(outputs.back().files_read));
        }
    });
    return outputs;
}

} // namespace

Output run_tasks(std::span<const Task> tasks, const Scene& scene) {
    Output output{tasks.front().output};
    // Notes and errors name the effect that they are about.
    const auto run = [&](const Task& task, const std::string& label, const auto& work) {
        Context context;
        within_value(task.place, [&] {
            within(label, [&] { within_input(scene, [&] { in_context(context, work); }); });
        });
        std::set<std::string> said;
        for (const std::string& text : context.notes) {
            if (said.insert(text).second) {
                output.notes.push_back(label.empty() ? text : fmt::format("{}: {}", label, text));
            }
        }
        output.files_read.insert(output.files_read.end(), context.files.begin(),
                                 context.files.end());
    };
    std::vector<EffectFile> effects;
    for (const Task& task : tasks) {
        run(task, task.label, [&] { bake_task(output, effects, task, scene); });
    }
    if (!effects.empty()) {
        const bool embed = tasks.front().shared->job.playback.embed;
        run(tasks.front(), "", [&] { write_effects(output, std::move(effects), scene, embed); });
    }
    return output;
}

std::vector<Output> bake(const Job& job) {
    return bake_draft(read_job(job));
}

std::vector<Output> bake(const Request& request) {
    return bake_draft(read_request(request));
}

} // namespace trailbake
