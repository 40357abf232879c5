#include "trailbake/bake/pipeline.h"

#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/bake/effect.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/bake/options/option.h"
#include "trailbake/bake/sample.h"
#include "trailbake/core/error.h"
#include "trailbake/write/embed.h"
#include "trailbake/write/gltf.h"
#include "trailbake/write/json_output.h"
#include "trailbake/write/new_clip.h"

namespace trailbake {
namespace {

Performance prepare_clips(const Task& task, const Scene& scene) {
    const Job& job = task.shared->job;
    Performance performance{scene.rig};
    if (job.space != "world") {
        performance.space = within("--space", [&] { return find_node(scene.rig, job.space); });
    }
    for (const Clip* chosen : task.clips) {
        Prepared prepared = within(fmt::format("clip '{}'", chosen->name), [&] {
            return prepare_clip(scene.rig, scene.clips, *chosen, job.motion);
        });
        Clip& clip = prepared.clip;
        if (job.sample.times.empty() || job.smooth.spline) {
            check_clip_length(clip);
        }
        if (job.kind == Kind::trail && clip.duration == 0) {
            fail("'{}' mixes only poses, so it has no length. Add --duration", clip.name);
        }
        if (!job.clip_name.empty()) {
            clip.name = job.clip_name;
            clip.animation.reset();
        } else if (job.playback.embed && !clip.animation) {
            clip.name = free_clip_name(*scene.gltf, clip);
        }
        performance.clips.push_back(std::move(clip));
        performance.blends.push_back(std::move(prepared.blend));
    }
    return performance;
}

void write_effect(Output& output, const Effect& effect, const Job& job, const Scene& scene) {
    const Json metadata = make_metadata(effect, job);
    const std::string extension = extension_of(output.path);
    if (extension == ".json") {
        output.bytes = write_json(effect.baked, effect.sections, metadata);
    } else if (job.playback.embed) {
        Embedded copy = embed_effect({scene, effect.baked, effect.clips, job.name, metadata,
                                      job.smooth.tolerance, extension == ".glb"});
        output.bytes = std::move(copy.bytes);
        output.files_read = std::move(copy.image_files);
        output.notes.insert(output.notes.end(), copy.notes.begin(), copy.notes.end());
    } else {
        output.bytes = write_gltf(effect.baked, job.name, metadata, extension == ".glb");
    }
    output.summary = summarise(metadata, output.bytes.size());
    output.error = metadata.at("error").at("distance").get<double>();
}

Output run_stages(const Task& task, const Scene& scene) {
    const Job& job = task.shared->job;
    const Performance performance = prepare_clips(task, scene);
    if (job.kind == Kind::sample) {
        return sample_bones(job, performance, task.output);
    }
    Effect effect =
        (job.kind == Kind::trail ? trail_effect : rope_effect)(*task.shared, performance);
    record_blends(effect, performance);
    Output output{.path = task.output, .notes = effect.notes};
    if (!effect.figures.empty()) {
        write_effect(output, effect, job, scene);
    }
    return output;
}

} // namespace

Output run_task(const Task& task, const Scene& scene) {
    return within_input(scene, [&] { return run_stages(task, scene); });
}

std::vector<Output> bake(const Request& request) {
    const Scene scene = load_input(make_job(request).import);
    const Plan plan = make_plan(request, scene);
    std::vector<Output> outputs;
    outputs.reserve(plan.tasks.size());
    for (const Task& task : plan.tasks) {
        outputs.push_back(run_task(task, scene));
    }
    return outputs;
}

} // namespace trailbake
