// Options that say how an effect is played and written.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"

namespace trailbake {

void add_playback_options(std::vector<Option>& options) {
    const auto forms = value::choice<Playback>(
        {{"skinned", Playback::skinned}, {"static", Playback::still}, {"morph", Playback::morph}});
    add_group(
        options, "Playback",
        {recorded(Option::Recorded::never,
                  option("playback", JOB_FIELD(playback.form), forms,
                         "How the mesh moves. By default skinned, for whatever moves in glTF")),
         option("joints", JOB_FIELD(playback.joints), value::count({6, 1024}),
                "Joints in the whole skin. More of them bring the body nearer to the true path"),
         option("max-targets", JOB_FIELD(playback.max_targets), value::count({2, 4096}),
                "The most morph targets for one clip. By default 255, or 60 a second if more"),
         option("embed", JOB_FIELD(playback.embed), value::flag(),
                "Write a copy of the glTF character with the effect in its clips"),
         recorded(Option::Recorded::never,
                  option("name", JOB_FIELD(name), value::text("NAME"),
                         "The effect's name; by default its kind. Embedding replaces the effect "
                         "of this name"))});
}

void finish_playback(Job& job, const Given& given, Playback json_form) {
    if (job.output.empty()) {
        fail("there is no output. Add -o with a file that ends in .glb, .gltf or .json");
    }
    const std::string extension = extension_of(to_path(job.output));
    if (extension != ".glb" && extension != ".gltf" && extension != ".json") {
        fail("--output: '{}' does not end in .glb, .gltf or .json, so its format is unknown",
             job.output);
    }
    std::optional<Playback>& form = job.playback.form;
    if (extension == ".json") {
        given.only_if(false, {"embed", "joints"}, "in JSON. Write .glb or .gltf");
        given.only_if(form == json_form || form == Playback::still, {"playback"},
                      "in JSON, which has no such form. Write .glb or .gltf, or leave it out");
        form = form.value_or(json_form);
    }
    given.only_if(!form || form == Playback::skinned, {"joints"},
                  "here. It needs --playback skinned");
    given.only_if(form == Playback::morph, {"max-targets"}, "here. It needs --playback morph");
    if (job.name.find('/') != std::string::npos) {
        fail("--name: '{}' has a '/', which engines read as a path. Leave it out", job.name);
    }
    if (job.name.empty()) {
        job.name = kind_name(job.kind);
    }
}

} // namespace trailbake
