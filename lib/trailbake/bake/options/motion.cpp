#include "trailbake/bake/options/groups.h"

// Options that say what moves: the files, the clips, and the edits to them.

namespace trailbake {

std::vector<Option> file_options() {
    using Role = Option::Role;
    return {option("input", JOB_FIELD(import.input), value::file(),
                   "The animated file: glTF, GLB, FBX, BVH or Collada")
                .choosing(Role::input),
            option("output", JOB_FIELD(output), value::file(),
                   "The file to write; its extension picks the format. {input} and {clip} stand "
                   "for those names")
                .choosing(Role::output),
            option("clip", JOB_FIELD(clips), value::text("NAME"),
                   "A clip's name, or a glob. Optional when the file has one clip")
                .choosing(Role::plain),
            option("clips-from", JOB_FIELD(import.clips_from), value::file(),
                   "A file whose clips are matched to the rig by bone name")
                .with_words(0)
                .choosing(Role::globs),
            option("unit-scale", JOB_FIELD(import.unit_scale), value::length({1e-6, 1e6}),
                   "The length of one unit, for a file that states none or a wrong one")
                .posing()
                .varying(Option::Varies::never),
            option("clips-unit-scale", JOB_FIELD(import.clips_unit_scale),
                   value::length({1e-6, 1e6}), "The same for the files of --clips-from alone")
                .posing()
                .varying(Option::Varies::never),
            option("bone-map", JOB_FIELD(import.bone_map), value::file(),
                   "CSV or JSON: a bone's name in the clip file, then in the rig")
                .choosing(Role::plain),
            option("meta", JOB_FIELD(import.meta), value::file(),
                   "A Unity .meta, whose clips and events replace the takes of its model")
                .choosing(Role::globs),
            option("events", JOB_FIELD(import.events), value::file(),
                   "CSV or JSON rows of clip, name, time and end. Any time can then be @NAME")
                .choosing(Role::globs)};
}

void require_input(const Given& given) {
    if (!given.has("input")) {
        fail("there is no input. Name an animated glTF or FBX file");
    }
}

std::vector<Option> motion_options() {
    using Mode = Resampling::Mode;
    const auto resampling = value::rate_or_word<Resampling>(
        {0.01, 10000}, {{"file", Mode::file}, {"none", Mode::none}, {"cubic", Mode::cubic}});
    const Reader<AtBlendSpeed> at_speed{ValueForm::text, "",
                                        [](const Json&) { return AtBlendSpeed(); },
                                        [](AtBlendSpeed) { return Json("speed"); }};
    const auto travel =
        value::either(value::vector(), at_speed, "X,Y,Z|speed", [](const Json& given) {
            return given.is_string() && lower_case(trim(value::text_of(given))) == "speed";
        });
    return {option("resample", JOB_FIELD(motion.resample), resampling,
                   "Key the clip at this rate and slerp between the keys, as engines do on import. "
                   "'cubic' joins the file's keys as Unity does. By default 'file' for FBX and "
                   "otherwise 'none'"),
            option("range", JOB_FIELD(motion.range), value::span(),
                   "Use only this part of the clip. It then starts at time 0"),
            option("time-scale", JOB_FIELD(motion.time_scale), value::number({0.001, 1000}),
                   "Play the clip this many times as fast"),
            option("reverse", JOB_FIELD(motion.reverse), value::flag(), "Play the clip backward"),
            option("mirror", JOB_FIELD(motion.mirror), value::flag(),
                   "Reflect the motion in X = 0, exchanging left and right bones"),
            option("travel", JOB_FIELD(motion.travel), travel,
                   "Move a character that runs on the spot at this velocity in m/s, or a blend at "
                   "its --speed"),
            option("cycles", JOB_FIELD(motion.cycles), value::count({1, 100000}),
                   "Play the clip this many times, adding up the root's travel and turn"),
            option("loop", JOB_FIELD(motion.loop), value::flag(),
                   "Make the result exactly as long as the clip, and seamless")
                .by_clip(),
            option("root", JOB_FIELD(motion.root), value::text("BONE|none"),
                   "The bone whose travel adds up. By default the highest one that travels"),
            option("root-axes", JOB_FIELD(motion.root_axes),
                   value::choice<RootAxes>({{"xz", RootAxes::xz}, {"xyz", RootAxes::xyz}}),
                   "The root's travel that adds up over cycles and sequences. xyz is for climbs"),
            option("space", JOB_FIELD(space), value::text("world|BONE"),
                   "Work relative to a bone, usually the root"),
            option("clip-name", JOB_FIELD(clip_name), value::text("NAME"),
                   "Call the resulting clip this")
                .unrecorded()};
}

// Options that say how closely a path is followed, and in what style.

std::vector<Option> smoothing_options() {
    const auto splines = value::choice<SplineKind>({{"none", SplineKind::none},
                                                    {"centripetal", SplineKind::centripetal},
                                                    {"catmull-rom", SplineKind::catmull_rom},
                                                    {"chordal", SplineKind::chordal},
                                                    {"bspline", SplineKind::bspline},
                                                    {"bezier", SplineKind::bezier}});
    return {option("tolerance", JOB_FIELD(smooth.tolerance), value::length({1e-6, 100}),
                   "How far keys and rows may leave the path")
                .always_recorded(),
            option("rate", JOB_FIELD(smooth.rate), value::number({0.01, 100000}, "HZ"),
                   "Sample the motion on this grid. Without it, sampling adapts to the tolerance"),
            option("spline", JOB_FIELD(smooth.spline), splines,
                   "How samples or points are joined; centripetal by default. On a clip, giving it "
                   "alone means --rate 30"),
            option("tension", JOB_FIELD(smooth.tension), value::number({-1, 1}),
                   "Tightens the spline: 1 gives straight lines"),
            option("subdivisions", JOB_FIELD(smooth.subdivisions), value::count({1, 10000}),
                   "Pieces between two samples. By default, as the tolerance needs"),
            option("segment-length", JOB_FIELD(smooth.segment_length), value::length({1e-6, 1e9}),
                   "The longest piece between two samples")};
}

void check_smoothing(const Job& job, const Given& given, bool has_spline) {
    given.only_if(has_spline, {"tension", "subdivisions", "segment-length"},
                  "without a spline. Add --spline");
    const SplineKind kind = spline_kind(job.smooth);
    given.only_if(kind != SplineKind::none && kind != SplineKind::bspline, {"tension"},
                  "on --spline none or bspline. Use catmull-rom, centripetal, chordal or bezier");
    given.one_of({"subdivisions", "segment-length"});
}

} // namespace trailbake
