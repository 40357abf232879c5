// `clip`: a copy of the character with the edited motion, and no effect.

#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/values.h"

namespace trailbake {
namespace {

void finish_clip(Job& job, const Given& given) {
    require_input(given);
    if (!can_embed(job.output)) {
        fail("--output: a copy of the character is .glb, .gltf, .vrm or .fbx");
    }
    job.playback.embed = true;
    finish_playback(job, given);
    job.name.clear();
}

/// It is embedded as an effect with no name, and nothing but its clips.
Share only_clips(const Performance& performance) {
    for (const Performed& played : performance.clips) {
        if (played.clip.animation) {
            fail("'{}' is the character's own clip already. Add an edit, such as --blend, --range "
                 "or --mirror, or a --clip-name",
                 played.clip.name);
        }
    }
    return {{.counts = {{"clips", performance.clips.size()}}},
            EffectFile{.clips = mapped(performance.clips, host_clip)}};
}

constexpr const char* clip_examples = R"(Examples:
  trailbake clip hero.glb --clip Walk --blend Run --speed 3 --clip-name Jog -o hero-jog.glb
  trailbake clip hero.fbx --clip Slash --mirror --range 0.2:0.8 --clip-name Backhand -o hero-backhand.fbx)";

} // namespace

KindRow clip_kind() {
    std::vector<Option> keys = playback_options();
    std::erase_if(keys, [](const Option& option) { return option.name != "key-rate"; });
    keys.front().help =
        "Where the keys lie: on the clip's frames, on another rate's, or as the tolerance needs";
    std::vector<Option> options = with_common_options({{"Keys", keys}});
    const std::set<std::string> for_paths{"space",   "rate",         "spline",
                                          "tension", "subdivisions", "segment-length"};
    std::erase_if(options, [&](const Option& option) { return for_paths.contains(option.name); });
    return {.kind = Kind::clip,
            .name = "clip",
            .summary = "Copy a character with a blend, sequence, trim or mirror as a new clip",
            .examples = clip_examples,
            .poses = KindRow::Poses::always,
            .saves_file = true,
            .options = options,
            .usual = {"output", "clip", "clips-from", "clip-name", "blend", "weight", "speed",
                      "then", "range", "mirror"},
            .finish = finish_clip,
            .make_share = only_clips};
}

} // namespace trailbake
