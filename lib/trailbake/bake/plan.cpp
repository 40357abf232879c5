#include "trailbake/bake/plan.h"

#include "trailbake/anim/names.h"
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
    const bool alone = clips.size() == 1 || output_has(job, "{clip}") || job.playback.embed;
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
        if (!contains(kind_row(job.kind).options, "embed", &Option::name)) {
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
        if (!entry.second && output_has(job, "{clip}")) {
            fail("the clips '{}' and '{}' would both be written to {}. Bake them one at a time",
                 entry.first->second->casting.clips.front()->name, task.casting.clips.front()->name,
                 to_text(task.output));
        }
    }
}

std::vector<Task> plan_files(Job job, const Scene& scene, Baker baker) {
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
    if (!baker && kind.prepare != nullptr) {
        baker = kind.prepare(job);
    }
    const auto shared = std::make_shared<const SharedWork>(SharedWork{job, std::move(baker)});
    if (no_clip || !(output_has(job, "{clip}") || can_be_packed(job))) {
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

/// A name that is one plain file name on Windows, macOS and Linux, and cannot leave its folder.
std::string safe_file_name(std::string name) {
    for (char& letter : name) {
        const bool control = static_cast<unsigned char>(letter) < ' ';
        if (control || std::string_view(R"(<>:"/\|?*)").find(letter) != std::string_view::npos) {
            letter = '_';
        }
    }
    if (name.empty() || name.back() == '.' || name.back() == ' ') {
        name += '_';
    }
    const std::string stem = lower_case(name.substr(0, name.find('.')));
    const bool device = stem == "con" || stem == "prn" || stem == "aux" || stem == "nul" ||
                        matches_glob("com?", stem) || matches_glob("lpt?", stem);
    const bool reserved = device && (stem.size() == 3 || to_number(stem.substr(3)));
    return reserved ? '_' + name : name;
}

/// A rope may have a file of points in place of an input, or no file at all.
std::string input_name(const Job& job) {
    if (!job.import.input.empty()) {
        return to_text(job.import.input.stem());
    }
    const Path* file = job.rope.points ? std::get_if<Path>(&*job.rope.points) : nullptr;
    return file != nullptr ? to_text(file->stem()) : job.name;
}

/// The start of a long name, and a hash that keeps it apart from others with that start.
std::string shortened(const std::string& name, std::size_t longest) {
    if (name.size() <= longest) {
        return name;
    }
    const std::string mark = '~' + content_hash(name).substr(0, 8);
    std::size_t kept = longest - mark.size();
    while (kept > 0 && (static_cast<unsigned char>(name[kept]) & 0xC0U) == 0x80U) {
        --kept; // Not within a character.
    }
    return name.substr(0, kept) + mark;
}

// One pass, so that a name which itself holds a field stays text.
Path fill_fields(const Job& job, const std::string& clip, std::size_t longest) {
    std::map<std::string_view, std::string> names{
        {"{clip}", shortened(safe_file_name(clip), longest)},
        {"{input}", safe_file_name(input_name(job))}};
    if (const Path& weapon = job.trail.blade.weapon.file; !weapon.empty()) {
        names["{weapon}"] = safe_file_name(to_text(weapon.stem()));
    }
    std::string path;
    const std::string pattern = to_text(job.output);
    for (std::string_view rest = pattern; !rest.empty();) {
        const std::string_view field = rest.substr(0, rest.find('}') + 1);
        path += names.contains(field) ? names.at(field) : std::string(1, rest.front());
        rest.remove_prefix(names.contains(field) ? field.size() : 1);
    }
    return to_path(path);
}

} // namespace

Scene load_input(const ImportOptions& options) {
    return options.input.empty() ? Scene() : load_scene(options);
}

std::vector<Task> make_plan(const Job& job, const Scene& scene, const Baker& baker) {
    return within_input(scene, [&] { return plan_files(job, scene, baker); });
}

std::vector<std::vector<Task>> plan_outputs(std::span<const Job> jobs, const Scene& scene) {
    std::vector<std::vector<Task>> outputs;
    std::map<Path, std::size_t> places;
    for (const Job& job : jobs) {
        const Baker baker = outputs.empty() ? nullptr : outputs[0][0].shared->baker;
        for (Task& task : make_plan(job, scene, baker)) {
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

Job with_any(Job job, std::string_view field) {
    std::string text = to_text(job.output);
    replace_all(text, field, "*");
    job.output = to_path(text);
    return job;
}

Path output_path(const Job& job, const std::string& clip) {
    constexpr std::size_t longest_file_name = 255; // Bytes, on all common file systems.
    constexpr std::size_t shortened_clip_name = 100;
    const Path whole = fill_fields(job, clip, std::string::npos);
    const bool fits = std::ranges::all_of(
        whole, [](const Path& step) { return to_text(step).size() <= longest_file_name; });
    return fits ? whole : fill_fields(job, clip, shortened_clip_name);
}

} // namespace trailbake
