#pragma once

#include "trailbake/bake/kinds.h"
#include "trailbake/core/context.h"

namespace trailbake {

struct SharedWork {
    Job job; ///< With the blade found.
    Baker baker;
};

/// One effect to make.
struct Task {
    std::shared_ptr<const SharedWork> shared;
    Casting casting;
    Path output; ///< Empty for standard output.
    // In a recipe:
    std::string place; ///< Of its entry.
    std::string label; ///< Tells it from the other effects in the log; empty if it is plain.
};

/// The input, or an empty scene for a job that has none.
Scene load_input(const ImportOptions& options);

/// Puts the input's name, if there is one, in front of any Error that `work` throws.
template <class Work>
auto within_input(const Scene& scene, const Work& work) {
    return scene.path.empty() ? work() : within(to_text(scene.path), work);
}

/// Whether its tasks that have one output are a pack. Each has one clip.
inline bool can_be_packed(const Job& job) {
    return job.kind == Kind::trail && job.playback.form == Playback::still;
}

/// The effects that a finished job makes from its loaded input. `baker` is that of a job which
/// differs only in its weapon, if there is one.
std::vector<Task> make_plan(const Job& job, const Scene& scene, const Baker& baker = nullptr);

/// The tasks of each file, for jobs that differ only in their weapons.
std::vector<std::vector<Task>> plan_outputs(std::span<const Job> jobs, const Scene& scene);

/// Makes one file: of one task, a pack, or a copy of the character with several effects.
/// Calls for one scene can run at the same time.
Output run_tasks(std::span<const Task> tasks, const Scene& scene);

/// Whether the output's name has a field. With {clip}, each clip gets a file of its own.
inline bool output_has(const Job& job, std::string_view field) {
    return to_text(job.output).find(field) != std::string::npos;
}

/// The job with a `*` for each `field` of its output.
Job with_any(Job job, std::string_view field);

/// The job's output, with {input}, {clip} and {weapon} replaced by names that are safe as file
/// names.
Path output_path(const Job& job, const std::string& clip);

const Report& worst_report(const Effect& effect);

/// As schemas/baked.schema.json describes it.
Json make_metadata(const Effect& effect, const Performance& performance);

/// Static trails of one clip and weapon each, as one file that has `counts`. Throws unless they
/// share a material.
EffectFile make_pack(std::vector<EffectFile> trails, const Json& counts);

/// "648 vertices, ...; worst error 1.20 mm ..."
std::string summarise(const Effect& effect, const Performance& performance);

std::string format_size(std::size_t bytes);

/// Whether resolve_blade has anything to find.
inline bool has_blade_to_find(const BladeOptions& blade) {
    return !blade.mesh.empty() || !blade.weapon.file.empty() || blade.bone.empty();
}

/// Puts the bone, base and tip in place of --blade or --weapon, and a socket in place of --grip and
/// --weapon-length: no clip changes them, and they take a while to measure. With neither option,
/// the whole file is a projectile that flies at `travel`. Returns the blade as flags.
std::string resolve_blade(BladeOptions& blade, const Scene& scene,
                          const Vec3& travel = Vec3::Zero());

/// From the world of a weapon's file to its bone, in true metres.
Affine socket_matrix(const WeaponOptions& weapon);

} // namespace trailbake
