// Options that say how an effect is played and written.

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/groups.h"
#include "trailbake/core/limits.h"

namespace trailbake {

std::vector<Option> playback_options() {
    const auto forms = value::choice<Playback>(
        {{"skinned", Playback::skinned}, {"static", Playback::still}, {"morph", Playback::morph}});
    const auto key_rate = value::rate_or_word<KeyRate>(
        {1, 1000}, {{"file", KeyRate::Mode::file}, {"adaptive", KeyRate::Mode::adaptive}});
    const auto engines = value::choice<Engine>(
        {{"godot", Engine::godot}, {"unity", Engine::unity}, {"unreal", Engine::unreal}});
    return {
        option("playback", JOB_FIELD(playback.form), forms,
               "How the mesh moves. By default skinned, for whatever moves in glTF")
            .unrecorded(),
        option("joints", JOB_FIELD(playback.joints), value::count({6, 1024}),
               "The most joints of the whole skin. More of them bring the body nearer to the "
               "true path"),
        option("key-rate", JOB_FIELD(playback.key_rate), key_rate,
               "Where a skin's keys lie: on the clip's frames, which engines keep; on another "
               "rate's; or as the tolerance needs"),
        option("max-triangles", JOB_FIELD(playback.max_triangles),
               value::count({4, limits::vertices}), "The most triangles of the effect"),
        option("max-error", JOB_FIELD(playback.max_error), value::length({0, limits::metres}),
               "Fail, and write nothing, past this error. For what moves it is by default a fifth "
               "of the blade or rope, and at least 10 cm")
            .unrecorded(),
        option("max-targets", JOB_FIELD(playback.max_targets), value::count({2, 4096}),
               "The most morph targets of the mesh, for all its clips. By default 255"),
        option("embed", JOB_FIELD(playback.embed), value::flag(),
               "Write a copy of the glTF or FBX character with the effect in its clips"),
        option("engine", JOB_FIELD(playback.engine), engines,
               "Add what this engine needs: import settings beside the output for Godot, the path "
               "that Unity plays, or a bind pose that Unreal does not show"),
        option("name", JOB_FIELD(name), value::text("NAME"),
               "The effect's name; by default its kind. Embedding replaces the effect "
               "of this name")
            .unrecorded()};
}

const OutputFormat& finish_playback(Job& job, const Given& given) {
    const OutputFormat& format = within(
        "--output", [&]() -> auto& { return effect_format(job.output); });
    const std::optional<Playback>& form = job.playback.form;
    const std::string remedy =
        fmt::format("in {}. Write .glb or .gltf, or leave it out", format.name);
    given.only_if(format.embed != nullptr, {"embed"}, remedy);
    if (format.write == nullptr && !job.playback.embed) {
        fail("--output: a {} file is a whole character. Add --embed, or write .glb", format.name);
    }
    given.only_if(format.holds(Playback::skinned), {"joints", "key-rate"}, remedy);
    given.only_if(!form || format.holds(*form), {"playback"}, remedy);
    if (format.keys_on_frames && job.playback.key_rate.mode == KeyRate::Mode::adaptive) {
        fail("--key-rate adaptive: engines read only the keys on a frame from {}. Give a rate such "
             "as 120, or write .glb",
             format.name);
    }
    given.only_if(!form || form == Playback::skinned, {"joints", "key-rate"},
                  "here. It needs --playback skinned");
    given.only_if(form == Playback::morph, {"max-targets"}, "here. It needs --playback morph");
    if (job.name.find('/') != std::string::npos) {
        fail("--name: '{}' has a '/', which engines read as a path. Leave it out", job.name);
    }
    if (job.name.empty()) {
        job.name = kind_row(job.kind).name;
    }
    given.only_if(!format.has_sections || job.playback.engine == Engine::unity, {"engine"}, remedy);
    if (job.playback.engine == Engine::godot) {
        check_godot_name(job.name);
    }
    // Unity joins a skin's own keys as it does the character's, so only a static trail needs this.
    if (job.playback.engine == Engine::unity && !given.has("resample") &&
        form.value_or(format.forms.front()) == Playback::still) {
        job.motion.resample = {Resampling::Mode::cubic};
    }
    return format;
}

} // namespace trailbake
