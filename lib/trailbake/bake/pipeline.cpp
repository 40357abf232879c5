#include "trailbake/bake/pipeline.h"

#include "trailbake/anim/motion.h"
#include "trailbake/bake/draft.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/bake/plan.h"
#include "trailbake/bake/unmarked_clips.h"

namespace trailbake {
namespace {

ClipOrigin origin_of(const Job& job, const Clip& chosen, const BlendReport& blend) {
    return {blend.clips.empty() ? std::vector{chosen.name} : blend.clips,
            [&job, name = chosen.name](const Scene& scene) {
                const Clip& same = *std::ranges::find(scene.clips, name, &Clip::name);
                return prepare_clip(scene.rig, same, resolve(job, scene, same).edits).clip;
            }};
}

void add_clip(Performance& performance, const Job& job, const Scene& scene, const Clip& chosen) {
    const Resolved& own = performance.own.emplace_back(resolve(job, scene, chosen));
    Prepared prepared = prepare_clip(scene.rig, chosen, own.edits);
    Clip& clip = prepared.clip;
    if (own.sample_times.empty() || job.smooth.spline) {
        check_clip_length(clip);
    }
    if (kind_row(job.kind).poses == KindRow::Poses::never && clip.duration == 0) {
        fail("'{}' mixes only poses, so it has no length. Add --duration", clip.name);
    }
    if (!job.clip_name.empty()) {
        clip.name = job.clip_name;
        clip.animation.reset();
    } else if (job.playback.embed && !clip.animation) {
        clip.name = effect_format(job.output).free_clip_name(scene, clip);
    }
    if (job.playback.embed && effect_format(job.output).as_copied != nullptr) {
        clip = effect_format(job.output).as_copied(scene, clip, job.playback.key_rate);
    }
    performance.clips.push_back(std::move(clip));
    performance.origins.push_back(origin_of(job, chosen, prepared.blend));
    performance.blends.push_back(std::move(prepared.blend));
}

Performance perform(const Task& task, const Scene& scene) {
    const Job& job = task.shared->job;
    Performance performance{
        scene.rig, resolve(job, scene, task.clips.empty() ? rest_clip() : *task.clips.front())};
    for (std::size_t index = 0; index < task.clips.size(); ++index) {
        const Clip& clip = *task.clips[index];
        within(fmt::format("clip '{}'", clip.name), [&] {
            add_clip(performance, task.clip_jobs.empty() ? job : task.clip_jobs[index], scene,
                     clip);
        });
    }
    return performance;
}

Output write_product(Effect effect, const Path& path, const Performance& performance,
                     const Scene& scene) {
    Output output{.path = path, .notes = effect.notes};
    if (effect.reports.empty()) {
        return output;
    }
    const Job& job = performance.common.job;
    const Report& worst = worst_report(effect);
    output.error = to_micrometres(worst.error.distance);
    if (output.error > job.playback.max_error.value_or(output.error)) {
        fail("{}the error is {:.2f} mm at {:.3f} s, over --max-error {:g} mm. Allow more detail, "
             "or raise that",
             worst.clip != nullptr ? fmt::format("clip '{}': ", worst.clip->name) : "",
             output.error * 1000, worst.error.time, *job.playback.max_error * 1000);
    }
    const OutputFormat& format = effect_format(path);
    const auto is_between_frames = [](const Animation& animation) { return animation.rate == 0; };
    if (format.keys_on_frames && std::ranges::any_of(effect.baked.animations, is_between_frames)) {
        output.notes.push_back(
            fmt::format("{} holds keys only on frames, and this bake has some between them. "
                        "Between frames the error may be larger than reported",
                        format.name));
    }
    const Json metadata = make_metadata(effect, performance, format);
    const std::string summary = summarise(effect, format);
    EffectFile file{std::move(effect.baked), effect.sections, job.name, metadata};
    if (worst.clip != nullptr) {
        file.key_rate =
            job.playback.key_rate.in_clip(worst.clip->frame_rate).value_or(file.key_rate);
    }
    if (job.playback.embed) {
        std::vector<const Clip*> clips;
        std::vector<const ClipOrigin*> origins;
        for (const Report& report : effect.reports) {
            if (report.clip != nullptr) {
                clips.push_back(report.clip);
                origins.push_back(&performance.origins[report.clip - performance.clips.data()]);
            }
        }
        Written copy = format.embed(
            std::move(file), {scene, clips, job.smooth.tolerance, job.playback.key_rate, origins});
        output.bytes = std::move(copy.bytes);
        output.files_read = std::move(copy.files_read);
        output.notes.insert(output.notes.end(), copy.notes.begin(), copy.notes.end());
    } else {
        output.bytes = format.write(std::move(file));
    }
    output.files_read.insert(output.files_read.end(), effect.files_read.begin(),
                             effect.files_read.end());
    output.summary = format_size(output.bytes.size());
    if (job.playback.embed) {
        const bool grew = output.bytes.size() >= scene.bytes;
        output.summary += fmt::format(" ({} {})",
                                      format_size(grew ? output.bytes.size() - scene.bytes
                                                       : scene.bytes - output.bytes.size()),
                                      grew ? "added" : "less");
    }
    output.summary += ", " + summary;

    return output;
}

Output write_product(const Samples& samples, const Path& path, const Performance&, const Scene&) {
    Output output{path, samples_format(path).write_samples(samples)};
    std::size_t count = 0;
    for (const BonePath& bone : samples.paths) {
        count += bone.poses.size();
    }
    output.summary = fmt::format("{}, {} samples", format_size(output.bytes.size()), count);
    return output;
}

Output bake_task(const Task& task, const Scene& scene) {
    const Performance performance = perform(task, scene);
    return std::visit(
        [&](auto product) {
            return write_product(std::move(product), task.output, performance, scene);
        },
        task.shared->baker(performance));
}

std::vector<Output> bake_draft(Draft draft) {
    const Job job = finish_job(std::move(draft));
    const Scene scene = load_input(job.import);
    std::vector<Output> outputs;
    for (const Task& task : make_plan(job, scene).tasks) {
        outputs.push_back(run_task(task, scene));
    }
    return outputs;
}

} // namespace

Output run_task(const Task& task, const Scene& scene) {
    return within_input(scene, [&] {
        std::vector<std::string> notes;
        const Task marked = without_unmarked_clips(task, scene, notes);
        const bool none_left = marked.clips.empty() && !task.clips.empty();
        Output output = none_left ? Output{task.output} : bake_task(marked, scene);
        output.notes.insert(output.notes.begin(), notes.begin(), notes.end());
        std::ranges::copy(task.shared->files_read, std::back_inserter(output.files_read));
        return output;
    });
}

std::vector<Output> bake(const Job& job) {
    return bake_draft(read_job(job));
}

std::vector<Output> bake(const Request& request) {
    return bake_draft(read_request(request));
}

} // namespace trailbake
