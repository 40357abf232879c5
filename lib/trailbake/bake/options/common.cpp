// The options that every kind has: the files, the clips, their edits and mixes, and the smoothing.

#include "trailbake/anim/prepare.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/curve/smoothing.h"

namespace trailbake {
namespace {

bool names_curve_file(const Json& given) {
    const std::string extension =
        given.is_string() ? extension_of(to_path(value::text_of(given))) : "";
    return extension == ".json" || extension == ".csv" || extension == ".tsv" ||
           extension == ".txt";
}

Reader<CurveSource> curve_or_file(const Quantity& quantity) {
    return value::either(value::curve_over_time({-limits::seconds, limits::seconds},
                                                value::number({0, quantity.most})),
                         value::file(), "CURVE|FILE", names_curve_file);
}

/// The share follows "=", since bone names have colons in them.
Reader<Mask> mask_reader() {
    const Reader<double> share = value::number({0, 1});
    const auto parse = [share](const Json& given) -> Mask {
        const std::string& word = value::text_of(given);
        const std::size_t equals = word.rfind('=');
        return {word.substr(0, equals),
                equals == word.npos ? 1 : share.parse(word.substr(equals + 1))};
    };
    const auto show = [](const Mask& mask) {
        return Json(fmt::format("{}={}", mask.bone, format_number(mask.share)));
    };
    return {ValueForm::text, "BONE[=SHARE]", parse, show,
            [share](const Mask& mask) { share.check(mask.share); }};
}

std::vector<Option> file_options() {
    using Role = Option::Role;
    const Reader<double> unit = value::length({1e-6, 1e6});
    std::vector options{
        option("input", JOB_FIELD(import.input), value::file(),
               "The animated file: glTF, GLB, FBX, BVH or Collada")
            .with_role(Role::input),
        option("output", JOB_FIELD(output), value::file(),
               "The file to write; its extension picks the format. {input} and {clip} stand "
               "for those names")
            .with_role(Role::output),
        option("clip", JOB_FIELD(clips), value::text("NAME"),
               "A clip's name, or a glob. Optional when the file has one clip"),
        option("clips-from", JOB_FIELD(import.clips_from), value::file(),
               "A file whose clips are matched to the rig by bone name")
            .with_words(0)
            .with_role(Role::globs),
        option("unit-scale", JOB_FIELD(import.unit_scale), unit,
               "The length of one unit, for a file that states none or a wrong one")
            .posing(),
        option("clips-unit-scale", JOB_FIELD(import.clips_unit_scale), unit,
               "The same for the files of --clips-from alone")
            .posing(),
        option("bone-map", JOB_FIELD(import.bone_map), value::file(),
               "CSV or JSON: a bone's name in the clip file, then in the rig"),
        option("meta", JOB_FIELD(import.meta), value::file(),
               "A Unity .meta, whose clips and events replace the takes of its model")
            .with_role(Role::globs),
        option("events", JOB_FIELD(import.events), value::file(),
               "CSV or JSON rows of clip, name, time and end. Any time can then be @NAME")
            .with_role(Role::globs)};
    // But for the units, these only say which bake this is.
    for (Option& each : options) {
        each.recorded = each.poses ? Option::Recorded::changed : Option::Recorded::never;
        each.varies = each.role == Role::output ? Option::Varies::by_file : Option::Varies::never;
    }
    return options;
}

/// How closely a path is followed, and in what style.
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

} // namespace

void require_input(const Given& given) {
    if (!given.has("input")) {
        fail("there is no input. Name an animated glTF or FBX file");
    }
}

std::vector<Option> motion_options() {
    using Mode = Resampling::Mode;
    const auto resampling = value::rate_or_word<Resampling>(
        {0.01, 10000}, {{"file", Mode::file}, {"none", Mode::none}, {"cubic", Mode::cubic}});
    const auto travel = value::or_word<AtBlendSpeed>(value::vector(), "speed", "X,Y,Z|speed");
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

void check_smoothing(const Job& job, const Given& given, bool has_spline) {
    given.only_if(has_spline, {"tension", "subdivisions", "segment-length"},
                  "without a spline. Add --spline");
    const SplineKind kind = spline_kind(job.smooth);
    given.only_if(kind != SplineKind::none && kind != SplineKind::bspline, {"tension"},
                  "on --spline none or bspline. Use catmull-rom, centripetal, chordal or bezier");
    given.one_of({"subdivisions", "segment-length"});
}

std::vector<Option> blend_options() {
    const auto easings = value::choice<Easing>(
        {{"linear", Easing::linear}, {"smooth", Easing::smooth}, {"step", Easing::step}});
    const auto rotations = value::choice<RotationBlend>(
        {{"nlerp", RotationBlend::nlerp}, {"slerp", RotationBlend::slerp}});
    const auto syncs = value::choice<Sync>({{"phase", Sync::phase}, {"time", Sync::time}});
    const Reader<double> speed = value::number({0, speed_quantity.most});
    return {
        option("blend", JOB_FIELD(motion.blend.clip), value::text("CLIP"), "Mix in a second clip"),
        option("weight", JOB_FIELD(motion.blend.weight), curve_or_file(weight_quantity),
               "The second clip's share over output time, from 0 to 1; or a JSON or CSV file"),
        option("speed", JOB_FIELD(motion.blend.speed), curve_or_file(speed_quantity),
               "The character's speed over output time in m/s, which then gives the weight"),
        option("clip-speeds", JOB_FIELD(motion.blend.clip_speeds), value::list(speed, "A,B"),
               "The speeds that the two clips stand for. By default those of their root motion, or "
               "of their planted feet"),
        option("mask", JOB_FIELD(motion.blend.masks), mask_reader(),
               "Blend only this bone and its descendants, by this share of the weight"),
        option("sync", JOB_FIELD(motion.blend.sync), syncs,
               "Keep both clips at the same fraction of their cycles, or at the same time"),
        option("phase-offset", JOB_FIELD(motion.blend.phase_offset), value::number({-1, 1}),
               "Run the second clip this part of a cycle ahead"),
        option("align", JOB_FIELD(motion.blend.align), value::text("BONE"),
               "Find the phase offset from this bone, usually a foot"),
        option("blend-start", JOB_FIELD(motion.blend.start), value::time({0, limits::seconds}),
               "With --sync time, start the second clip at this time"),
        option("blend-range", JOB_FIELD(motion.blend.range), value::span(),
               "Use only this part of the second clip"),
        option("then", JOB_FIELD(motion.blend.then), value::text("CLIP[@FROM:TO]"),
               "Play this clip, or this part of it, next in a sequence"),
        option("cross-fade", JOB_FIELD(motion.blend.cross_fades),
               value::list(value::time({0, limits::seconds}), "TIME,..."),
               fmt::format("The length of every fade in a sequence, or of each. By default {} s",
                           default_cross_fade)),
        option("add", JOB_FIELD(motion.blend.add), value::text("CLIP[@FROM:TO]"),
               "Add this clip's difference from its first frame, in each bone's local space"),
        option("add-weight", JOB_FIELD(motion.blend.add_weight), curve_or_file(weight_quantity),
               "How much of it is added over output time, from 0 to 1. By default all"),
        option("add-start", JOB_FIELD(motion.blend.add_start), value::time({0, limits::seconds}),
               "Start the added clip at this time"),
        option("duration", JOB_FIELD(motion.blend.duration), value::time({1e-3, limits::seconds}),
               "The length of a blend or sequence. By default, until it has played out"),
        option("ease", JOB_FIELD(motion.blend.ease), easings,
               "How a weight, speed or fade goes from key to key. By default linear"),
        option("rotation-blend", JOB_FIELD(motion.blend.rotation), rotations,
               "How rotations are mixed. three.js uses slerp")};
}

void check_blend(const Job& job, const Given& given) {
    const bool mixes = given.has("blend") || given.has("then");
    constexpr std::string_view alone = "on a single clip. Add --blend, --then or --add";
    given.only_if(mixes || given.has("add"), {"ease"}, alone);
    given.only_if(mixes || given.has("add") || !given.has("input"), {"duration"}, alone);
    given.only_if(mixes, {"rotation-blend"}, "on a single clip. Add --blend or --then");
    given.only_if(given.has("add"), {"add-weight", "add-start"}, "without a layer. Add --add");
    if (!given.has("then")) {
        given.one_of({"duration", "cycles"});
    }
    given.only_if(given.has("then"), {"cross-fade"}, "without a sequence. Add --then");
    given.only_if(mixes || given.has("loop") || given.has("cycles"), {"root", "root-axes"},
                  "on a clip that plays once. Add --cycles or --loop");
    given.only_if(job.motion.root != "none", {"root-axes"}, "with --root none");
    if (job.motion.travel && !job.motion.velocity() && !given.has("speed")) {
        fail("--travel speed needs a --blend with a --speed. Or give a velocity, such as 0,0,3");
    }

    given.only_if(given.has("blend"),
                  {"weight", "speed", "clip-speeds", "mask", "sync", "phase-offset", "align",
                   "blend-start", "blend-range"},
                  "without a second clip. Add --blend");
    given.one_of({"weight", "speed"});
    given.one_of({"phase-offset", "align"});
    if (given.has("blend") && !given.has("weight") && !given.has("speed")) {
        fail("--blend needs a weight. Add --weight, such as 0.5 or 0:0,1:1, or --speed");
    }
    const Sync sync = job.motion.blend.sync;
    given.only_if(given.has("speed"), {"clip-speeds"}, "without --speed");
    given.only_if(sync == Sync::time, {"blend-start"}, "in phase. Add --sync time");
    const bool wraps = sync == Sync::phase || given.has("loop") || given.has("cycles");
    constexpr const char* remedy =
        "on clips that play once. Use --sync phase, or add --loop or --cycles";
    given.only_if(wraps, {"phase-offset", "align"}, remedy);
    given.only_if(wraps || given.has("then"), {"root", "root-axes"}, remedy);
}

std::vector<Option> with_common_options(OptionGroups groups) {
    groups.emplace(groups.begin(), "Files", file_options());
    for (auto group : {std::pair("Motion", motion_options()), {"Blending", blend_options()}}) {
        for (Option& option : group.second) {
            option.poses = true;
        }
        groups.push_back(std::move(group));
    }
    groups.emplace_back("Accuracy and smoothing", smoothing_options());
    std::vector<Option> options;
    for (auto& group : groups) {
        for (Option& option : group.second) {
            options.emplace_back(std::move(option)).group = group.first;
        }
    }
    return options;
}

} // namespace trailbake
