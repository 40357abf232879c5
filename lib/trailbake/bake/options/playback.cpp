// Options that say how an effect is played and written.

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"

namespace trailbake {

std::vector<Option> playback_options() {
    const auto forms = value::choice<Playback>(
        {{"skinned", Playback::skinned}, {"static", Playback::still}, {"morph", Playback::morph}});
    return {option("playback", JOB_FIELD(playback.form), forms,
                   "How the mesh moves. By default skinned, for whatever moves in glTF")
                .unrecorded(),
            option("joints", JOB_FIELD(playback.joints), value::count({6, 1024}),
                   "Joints in the whole skin. More of them bring the body nearer to the true path"),
            option("max-targets", JOB_FIELD(playback.max_targets), value::count({2, 4096}),
                   "The most morph targets for one clip. By default 255, or 60 a second if more"),
            option("embed", JOB_FIELD(playback.embed), value::flag(),
                   "Write a copy of the glTF character with the effect in its clips"),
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
    given.only_if(format.holds(Playback::skinned), {"joints"}, remedy);
    given.only_if(!form || format.holds(*form), {"playback"}, remedy);
    given.only_if(!form || form == Playback::skinned, {"joints"},
                  "here. It needs --playback skinned");
    given.only_if(form == Playback::morph, {"max-targets"}, "here. It needs --playback morph");
    if (job.name.find('/') != std::string::npos) {
        fail("--name: '{}' has a '/', which engines read as a path. Leave it out", job.name);
    }
    if (job.name.empty()) {
        job.name = kind_row(job.kind).name;
    }
    return format;
}

void finish_colors(const Job& job, const Given& given, Gradient& gradient) {
    given.one_of({"color", "gradient"});
    given.one_of({"end-color", "gradient"});
    if (job.color || job.end_color) {
        const Color start = job.color.value_or(Color::Ones());
        gradient = {{0, 1}, {start, job.end_color.value_or(start)}};
    }
}

} // namespace trailbake
