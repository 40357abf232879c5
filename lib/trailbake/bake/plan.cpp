#include "trailbake/bake/plan.h"

#include "trailbake/anim/names.h"
#include "trailbake/bake/weapon.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/import/import.h"

namespace trailbake {
namespace {

/// Without --clip, a blend or sequence starts with the one clip that it does not name.
const Clip& unnamed_first_clip(const std::vector<Clip>& clips, const BlendOptions& blend) {
    std::vector<const Clip*> others = select_clips(clips, {"*"});
    std::vector<std::string> named = blend.then;
    append(named, {blend.clip, blend.add});
    std::erase(named, "");
    for (const std::string& name : named) {
        std::erase(others, &find_clip(clips, split_clip_range(clips, name).first));
    }
    if (others.size() != 1) {
        fail("there are {} clips. Choose the one to start with by --clip", clips.size());
    }
    return *others.front();
}

std::vector<const Clip*> clips_to_bake(const Job& job, const Scene& scene) {
    if (job.clips.empty() && job.motion.blend.mixes() && scene.clips.size() > 1) {
        return {&unnamed_first_clip(scene.clips, job.motion.blend)};
    }
    std::vector<const Clip*> clips = select_clips(scene.clips, job.clips);
    const KindRow::Poses poses = kind_row(job.kind).poses;
    const bool alone = clips.size() == 1 || writes_each_clip(job) || job.playback.embed;
    if (poses == KindRow::Poses::always || (poses == KindRow::Poses::alone && alone) ||
        job.motion.blend.mixes()) {
        return clips;
    }
    const std::string first = clips.front()->name;
    std::erase_if(clips, [&](const Clip* clip) {
        if (clip->duration == 0) {
            note("{}: skipped, since it is a pose with no length", clip->name);
        }
        return clip->duration == 0;
    });
    if (clips.empty()) {
        fail("the clip '{}' is a pose with no length, so nothing moves. Choose another", first);
    }
    return clips;
}

void check_plan(const std::vector<Task>& tasks, const Job& job, const Scene& scene) {
    if (job.playback.embed && !effect_format(job.output).can_copy(scene)) {
        if (job.kind == Kind::clip) {
            fail("the output is a copy of the character, which is {}. Write a glTF character to "
                 ".glb, and an FBX one to .fbx",
                 scene.format);
        }
        fail("--embed writes a copy of the character, so {} output needs a character in that "
             "format, and this is {}. "
             "Write a glTF character to .glb and an FBX one to .fbx, or leave --embed out and play "
             "the effect's own file beside it",
             effect_format(job.output).name, scene.format);
    }
    const std::size_t clips = tasks.front().casting.clips.size();
    if (clips > 1 && job.kind == Kind::rope &&
        (!effect_format(job.output).has_several_clips || job.playback.form == Playback::still)) {
        fail("static and JSON output hold one clip, and {} are chosen. Put {{clip}} in the "
             "output's name",
             clips);
    }
    if (!job.clip_name.empty() && clips * tasks.size() > 1) {
        fail("--clip-name names one clip, and several are chosen. Bake them one at a time");
    }
    std::map<std::string, const Task*> outputs;
    for (const Task& task : tasks) {
        const auto entry = outputs.emplace(lower_case(to_text(task.output)), &task);
        if (!entry.second && writes_each_clip(job)) {
            fail("the clips '{}' and '{}' would both be written to {}. Bake them one at a time",
                 entry.first->second->casting.clips.front()->name, task.casting.clips.front()->name,
                 to_text(task.output));
        }
    }
}

std::vector<Task> plan_files(Job job, const Scene& scene) {
    std::vector<Task> tasks;
    const KindRow& kind = kind_row(job.kind);
    const bool no_clip =
        kind.poses == KindRow::Poses::alone && scene.clips.empty() && job.clips.empty();
    const bool flies =
        job.kind == Kind::trail && job.motion.velocity() && job.clips.empty() &&
        std::ranges::count(scene.clips, 0.0, &Clip::duration) == std::ssize(scene.clips);
    std::vector<const Clip*> clips;
    if (flies) {
        clips = {&flight_clip()};
    } else if (!no_clip) {
        clips = clips_to_bake(job, scene);
    }
    if (BladeOptions& blade = job.trail.blade;
        job.kind == Kind::trail && has_blade_to_find(blade)) {
        const std::string name = blade.mesh.empty() ? to_text(blade.weapon.file) : blade.mesh;
        if (name.empty() && (!flies || job.motion.velocity()->isZero(0))) {
            fail("say where the blade is, with --blade or --bone. Only a projectile needs neither: "
                 "a file with no clip, and a --travel that is not 0");
        }
        note("{}: {}", name.empty() ? "tail" : name,
             resolve_blade(blade, scene, job.motion.velocity().value_or(Vec3::Zero())));
    }
    if (job.rope.hang.collides_with_body) {
        note("body: {}", resolve_body(job.rope.hang, scene));
    }
    const auto shared = std::make_shared<const SharedWork>(SharedWork{job, kind.prepare(job)});
    if (no_clip || !(writes_each_clip(job) || can_be_packed(job))) {
        tasks.push_back({shared, {clips, {}, job.clips}, output_path(job, job.name)});
    } else {
        for (const Clip* clip : clips) {
            tasks.push_back({shared,
                             {{clip}, {}, job.clips},
                             output_path(job, job.clip_name.empty() ? clip->name : job.clip_name)});
        }
    }
    check_plan(tasks, job, scene);
    return tasks;
}

} // namespace

Scene load_input(const ImportOptions& options) {
    return options.input.empty() ? Scene() : load_scene(options);
}

std::vector<Task> make_plan(const Job& job, const Scene& scene) {
    return within_input(scene, [&] { return plan_files(job, scene); });
}

std::vector<std::vector<Task>> plan_outputs(std::span<const Job> jobs, const Scene& scene) {
    std::vector<std::vector<Task>> outputs;
    std::map<Path, std::size_t> places;
    for (const Job& job : jobs) {
        for (Task& task : make_plan(job, scene)) {
            const auto place = places.emplace(task.output, outputs.size());
            if (!place.second && !can_be_packed(job)) {
                fail("several weapons would all be written to {}. Put {{weapon}} in its name, or "
                     "give --playback static for a pack",
                     to_text(task.output));
            }
            task.label = jobs.size() > 1 ? to_text(job.trail.blade.weapon.file.filename()) : "";
            outputs.resize(places.size());
            outputs[place.first->second].push_back(std::move(task));
        }
    }
    return outputs;
}

} // namespace trailbake
