// Options that say what moves: the files, the clips, and the edits to them.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"

namespace trailbake {
namespace {

Reader<Resampling> resampling_reader() {
    const auto read = [](std::string_view word, double) -> Resampling {
        const std::string lower = lower_case(word);
        if (lower == "file" || lower == "none") {
            return {lower == "file" ? Resampling::Kind::file : Resampling::Kind::none};
        }
        if (!to_number(word)) {
            fail("'{}' is not 'file', 'none' or a rate such as 30", word);
        }
        return {Resampling::Kind::rate, value::number({0.01, 10000}).read(word, 0)};
    };
    const auto show = [](const Resampling& resampling) {
        const std::array<Json, 4> shown{Json(), "file", "none", resampling.rate};
        return shown[static_cast<std::size_t>(resampling.kind)];
    };
    return {Shape::number, "file|none|HZ", read, show};
}

} // namespace

void add_input_options(std::vector<Option>& options) {
    constexpr auto never = Option::Recorded::never;
    Reader<std::string> output = value::text("FILE");
    output.shape = Shape::path;
    add_group(
        options, "Files",
        {recorded(never, option("input", JOB_FIELD(import.input), value::file(),
                                "The animated file: glTF, GLB, FBX, BVH or Collada")),
         recorded(never, option("output", JOB_FIELD(output), output,
                                "The file to write; its extension picks the format. {input} and "
                                "{clip} stand for those names")),
         recorded(never, option("clip", JOB_FIELD(clips), value::text("NAME"),
                                "A clip's name, or a glob. Optional when the file has one clip")),
         recorded(never,
                  with_words(0, option("clips-from", JOB_FIELD(import.clips_from), value::file(),
                                       "A file whose clips are matched to the rig by bone name"))),
         option("unit-scale", JOB_FIELD(import.unit_scale), value::length({1e-6, 1e6}),
                "The length of one unit, for a file that states none or a wrong one")});
}

void require_input(const Given& given) {
    if (!given.has("input")) {
        fail("there is no input. Name an animated glTF or FBX file");
    }
}

void add_motion_options(std::vector<Option>& options) {
    add_group(
        options, "Motion",
        {option("resample", JOB_FIELD(motion.resample), resampling_reader(),
                "Key the clip at this rate and slerp between the keys, as engines do on import. "
                "By default 'file' for FBX and otherwise 'none'"),
         option("range", JOB_FIELD(motion.range), value::span(),
                "Use only this part of the clip. It then starts at time 0"),
         option("time-scale", JOB_FIELD(motion.time_scale), value::number({0.001, 1000}),
                "Play the clip this many times as fast"),
         option("cycles", JOB_FIELD(motion.cycles), value::count({1, 100000}),
                "Play the clip this many times, adding up the root's travel and turn"),
         option("loop", JOB_FIELD(motion.loop), value::flag(),
                "Make the result exactly as long as the clip, and seamless"),
         option("root", JOB_FIELD(motion.root), value::text("BONE|none"),
                "The bone whose travel adds up. By default the highest one that travels"),
         option("space", JOB_FIELD(space), value::text("world|BONE"),
                "Work relative to a bone, usually the root"),
         recorded(Option::Recorded::never,
                  option("clip-name", JOB_FIELD(clip_name), value::text("NAME"),
                         "Call the resulting clip this"))});
    add_blend_options(options);
}

} // namespace trailbake
