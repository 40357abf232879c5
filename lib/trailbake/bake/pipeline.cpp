#include "trailbake/bake/pipeline.h"

#include "trailbake/anim/motion.h"
#include "trailbake/anim/resample.h"
#include "trailbake/bake/draft.h"
#include "trailbake/bake/gate.h"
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

/// An edit can turn the motion between two frames, where keys on frames cannot follow. So a new
/// clip of a copy is keyed first, and so is a trim or a mix that a trail's own skin is to follow,
/// and any clip if that skin's format holds nothing between frames.
std::optional<double> keying_rate(const Job& job, const Scene& scene, const Clip& clip) {
    const PlaybackOptions& playback = job.playback;
    if (playback.embed && effect_format(job.output).new_clip_rate != nullptr) {
        const double rate = effect_format(job.output).new_clip_rate(scene, playback.key_rate);
        return clip.animation ? std::nullopt : std::optional(rate);
    }
    const bool is_followed =
        job.kind == Kind::trail && playback.form == Playback::skinned &&
        (job.motion.range || job.motion.blend.mixes() ||
         (effect_format(job.output).keys_on_frames && playback.key_rate == KeyRate()));
    return (playback.embed ? !clip.animation : is_followed)
               ? playback.key_rate.in_clip(clip.frame_rate)
               : std::nullopt;
}

/// A trail in its own file may be played beside a character that has the motion as it was.
void note_keying(std::vector<std::string>& notes, const Rig& rig, int bone, const Clip& exact,
                 const Clip& keyed) {
    const std::array motions{make_motion(rig, exact, {bone}), make_motion(rig, keyed, {bone})};
    double worst = 0;
    for (const double time : time_grid({0, exact.duration}, 2 * keyed.frame_rate)) {
        const Affine miss(motions[0].at(time)[0].matrix() - motions[1].at(time)[0].matrix());
        worst =
            std::max(worst, miss.translation().norm() +
                                axis_lengths(miss).cwiseQuotient(rest_scale(rig, bone)).maxCoeff());
    }
    constexpr double visible = 0.05; // Metres, at a metre from the bone.
    if (worst > visible) {
        notes.push_back(fmt::format(
            "{}: the trail follows this motion as keyed on its frames, which is up to {:.0f} cm "
            "from "
            "the edit between them. To follow the edit itself, give --key-rate adaptive",
            keyed.name, worst * 100));
    }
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
    std::optional<Clip>& unkeyed = performance.unkeyed.emplace_back();
    if (const std::optional<double> rate = keying_rate(job, scene, clip)) {
        Clip keyed = key_on_frames(clip, *rate);
        if (!job.playback.embed) {
            note_keying(performance.notes, scene.rig, own.trail.bones.front(), clip, keyed);
        }
        unkeyed = std::exchange(clip, std::move(keyed));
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
    Output output{.path = path, .notes = performance.notes};
    output.notes.insert(output.notes.end(), effect.notes.begin(), effect.notes.end());
    if (effect.reports.empty()) {
        return output;
    }
    const Job& job = performance.common.job;
    const Report& worst = worst_report(effect);
    output.error = to_micrometres(worst.error.distance);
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
    Product product = task.shared->baker(performance);
    if (const Effect* effect = std::get_if<Effect>(&product)) {
        check_gate(*effect, performance.common.job, effect_format(task.output),
                   [&](const auto& change) {
                       SharedWork shared = *task.shared;
                       Task again = task;
                       change(shared.job);
                       std::ranges::for_each(again.clip_jobs, change);
                       again.shared = std::make_shared<const SharedWork>(std::move(shared));
                       return std::get<Effect>(again.shared->baker(perform(again, scene)));
                   });
    }
    return std::visit(
        [&](auto& made) { return write_product(std::move(made), task.output, performance, scene); },
        product);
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
