#include "trailbake/bake/plan.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/options/option.h"
#include "trailbake/bake/output_names.h"
#include "trailbake/core/error.h"
#include "trailbake/core/text.h"
#include "trailbake/import/blade.h"

namespace trailbake {
namespace {

/// Rounded as it is printed, so that pinning the blade changes nothing.
void resolve_blade(Job& job, const Scene& scene, std::vector<std::string>& notes) {
    const FoundBlade found = within("--blade", [&] { return find_blade(scene, job.blade_mesh); });
    const auto rounded = [](const Vec3& point) -> Vec3 {
        return (point * 1e4).array().round() / 1e4 + 0.0;
    };
    BladeOptions& blade = job.trail.blade;
    blade.bone = node_address(scene.rig, found.bone);
    blade.base = rounded(found.base);
    const Vec3 tip = rounded(found.tip);
    blade.tip = tip;
    notes.push_back(fmt::format("{}: --bone '{}' --base {},{},{} --tip {},{},{}", job.blade_mesh,
                                blade.bone, blade.base.x(), blade.base.y(), blade.base.z(), tip.x(),
                                tip.y(), tip.z()));
}

/// Without --clip, a blend or sequence starts with the one clip that it does not name.
const Clip& unnamed_first_clip(const std::vector<Clip>& clips, const BlendOptions& blend) {
    std::vector<const Clip*> others = select_clips(clips, {"*"});
    for (const std::string& name : blend.then.empty() ? std::vector{blend.clip} : blend.then) {
        std::erase(others, &find_clip(clips, name));
    }
    if (others.size() != 1) {
        fail("there are {} clips. Choose the one to start with by --clip", clips.size());
    }
    return *others.front();
}

std::vector<const Clip*> clips_to_bake(const Job& job, const Scene& scene,
                                       std::vector<std::string>& notes) {
    if (job.clips.empty() && job.motion.blend.mixes() && scene.clips.size() > 1) {
        return {&unnamed_first_clip(scene.clips, job.motion.blend)};
    }
    std::vector<const Clip*> clips = select_clips(scene.clips, job.clips);
    // On a pose, a rope is static. That is skipped only where it would share a file with motion.
    const bool poses_show = job.kind == Kind::rope && (clips.size() == 1 || writes_each_clip(job));
    if (job.kind == Kind::sample || poses_show || job.motion.blend.mixes()) {
        return clips;
    }
    const std::string first = clips.front()->name;
    std::erase_if(clips, [&](const Clip* clip) {
        if (clip->duration == 0) {
            notes.push_back(clip->name + ": skipped, since it is a pose with no length");
        }
        return clip->duration == 0;
    });
    if (clips.empty()) {
        fail("the clip '{}' is a pose with no length, so nothing moves. Choose another", first);
    }
    return clips;
}

void check_plan(const Plan& plan, const Job& job, const Scene& scene) {
    if (job.playback.embed && !scene.gltf) {
        fail("--embed needs a glTF or GLB character, and this is {}. Convert the character to "
             "glTF and embed into that, or leave --embed out and play the effect's own file "
             "beside it",
             scene.format);
    }
    const std::size_t clips = plan.tasks.front().clips.size();
    const bool is_json = extension_of(to_path(job.output)) == ".json";
    if (clips > 1 && job.kind != Kind::sample &&
        (is_json || job.playback.form == Playback::still)) {
        fail("static and JSON output hold one clip, and {} are chosen. Put {{clip}} in the "
             "output's name",
             clips);
    }
    if (!job.clip_name.empty() && clips * plan.tasks.size() > 1) {
        fail("--clip-name names one clip, and several are chosen. Bake them one at a time");
    }
    std::map<std::string, const Task*> outputs;
    for (const Task& task : plan.tasks) {
        const auto entry = outputs.emplace(lower_case(to_text(task.output)), &task);
        if (!entry.second) {
            fail("the clips '{}' and '{}' would both be written to {}. Bake them one at a time",
                 entry.first->second->clips.front()->name, task.clips.front()->name,
                 to_text(task.output));
        }
    }
}

Plan plan_files(const Request& request, const Scene& scene) {
    Plan plan;
    if (request.kind == Kind::rope && scene.clips.empty() && !request.settings.contains("clip")) {
        const auto work = std::make_shared<const SharedWork>(SharedWork{make_job(request)});
        plan.tasks.push_back({work, {}, output_path(work->job, work->job.name)});
        check_plan(plan, work->job, scene);
        return plan;
    }
    const std::vector<const Clip*> clips = clips_to_bake(make_job(request), scene, plan.notes);
    std::map<double, std::shared_ptr<const SharedWork>> by_frame_rate;
    const auto shared_for = [&](const Clip& clip) {
        std::shared_ptr<const SharedWork>& shared = by_frame_rate[clip.frame_rate];
        if (!shared) {
            SharedWork work{make_job(request, clip.frame_rate)};
            if (!work.job.blade_mesh.empty()) {
                resolve_blade(work.job, scene, plan.notes);
            }
            if (request.kind == Kind::trail) {
                work.look = make_trail_look(work.job.trail);
            }
            shared = std::make_shared<const SharedWork>(std::move(work));
        }
        return shared;
    };

    const std::shared_ptr<const SharedWork> first = shared_for(*clips.front());
    const Job& job = first->job;
    if (!writes_each_clip(job)) {
        plan.tasks.push_back({first, clips, output_path(job, "")});
    } else {
        for (const Clip* clip : clips) {
            const std::string& name = job.clip_name.empty() ? clip->name : job.clip_name;
            plan.tasks.push_back({shared_for(*clip), {clip}, output_path(job, name)});
        }
    }
    check_plan(plan, job, scene);
    return plan;
}

} // namespace

Scene load_input(const ImportOptions& options) {
    return options.input.empty() ? Scene() : load_scene(options);
}

Plan make_plan(const Request& request, const Scene& scene) {
    return within_input(scene, [&] { return plan_files(request, scene); });
}

std::vector<Path> files_named(const Request& request) {
    std::vector<Path> files;
    for (const auto& setting : request.settings) {
        for (const std::string& word : setting.second) {
            if (names_file(*find_option(request.kind, setting.first), word)) {
                files.push_back(to_path(word));
            }
        }
    }
    return files;
}

} // namespace trailbake
