// `trail`: its options, the rules between them, and its bake.

#include "trailbake/trail/trail.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/bake/plan.h"
#include "trailbake/trail/mesh/strip.h"

namespace trailbake {
namespace {

/// Three plain numbers, where a vector would take lengths.
Reader<Vec3> degrees_reader() {
    Reader<Vec3> reader = value::vector();
    reader.parse = [parse = reader.parse](const Json& given) {
        std::ranges::for_each(json_pieces(given, ','), value::number({}).parse);
        return parse(given);
    };
    return reader;
}

std::vector<Option> blade_options() {
    const auto profiles = value::choice<TrailProfile>(
        {{"ribbon", TrailProfile::ribbon}, {"cross", TrailProfile::cross}});
    return {option("bone", JOB_FIELD(trail.blade.bone), value::text("NAME"),
                   "The bone that holds the blade")
                .posing()
                .by_clip(),
            option("base", JOB_FIELD(trail.blade.base), value::vector(),
                   "Where the blade starts, along the bone's axes")
                .by_clip()
                .always_recorded(),
            option("tip", JOB_FIELD(trail.blade.tip), value::vector(), "Where the blade ends")
                .by_clip(),
            option("height", JOB_FIELD(trail.blade.height), value::length({-1e6, 1e6}),
                   "The blade runs this far from its base, along the bone's +Y")
                .by_clip(),
            option("tip-bone", JOB_FIELD(trail.blade.tip_bone), value::text("NAME"),
                   "The blade ends on this bone; --tip is then an offset from it")
                .by_clip(),
            option("blade", JOB_FIELD(trail.blade.mesh), value::text("NAME"),
                   "The weapon's mesh, which gives the bone, base and tip. A node will do, or a "
                   "bone with faces weighted to it")
                .by_clip()
                .unrecorded(),
            option("weapon", JOB_FIELD(trail.blade.weapon.file), value::file(),
                   "A weapon's own file, which hangs from --bone; or a glob of them. "
                   "{weapon} in the output stands for its name")
                .with_role(Option::Role::weapon),
            option("weapon-offset", JOB_FIELD(trail.blade.weapon.offset), value::vector(),
                   "Where the weapon's origin lies, along the bone's axes")
                .posing(),
            option("weapon-rotation", JOB_FIELD(trail.blade.weapon.rotation), degrees_reader(),
                   "Turn the weapon by these degrees about the bone's X, then Y, then Z")
                .posing(),
            option("weapon-scale", JOB_FIELD(trail.blade.weapon.scale), value::number({1e-6, 1e6}),
                   "Make the weapon this many times as large")
                .posing(),
            option("weapon-length", JOB_FIELD(trail.blade.weapon.length),
                   value::length({1e-4, 1e6}), "Scale the weapon to this length"),
            option("grip", JOB_FIELD(trail.blade.weapon.grip),
                   value::choice<Grip>({{"auto", Grip::automatic}}),
                   "Put the weapon in the fist of --bone, by its fingers, and print the socket"),
            option("width", JOB_FIELD(trail.blade.width), value::length({1e-4, 1e6}),
                   "A strip this wide, centred on the bone and lying across its travel")
                .by_clip(),
            option("reach", JOB_FIELD(trail.blade.reach), value::number({0.01, 100}),
                   "The trail spans this many times the blade, from its base"),
            option("round", JOB_FIELD(trail.blade.round), value::number({0, 1}),
                   "Bend each strike this far toward the arc that fits it best")
                .by_clip(),
            option("profile", JOB_FIELD(trail.blade.profile), profiles,
                   "A cross is two strips at right angles, and shows from every side"),
            option("up", JOB_FIELD(trail.blade.up), value::direction(),
                   "Keep the blade along this fixed direction, whichever way the bone turns")
                .by_clip()};
}

/// A time alone is a span of no length.
Reader<TimeSpan> cut_reader() {
    const Reader<TimeSpan> span = value::span();
    const Reader<Time> time = value::time({0, limits::seconds});
    const auto parse = [=](const Json& given) {
        if (json_pieces(given, ':').size() == 1 && !given.is_array()) {
            return TimeSpan{time.parse(given), time.parse(given)};
        }
        return span(given);
    };
    return {ValueForm::numbers, "TIME|FROM:TO", parse, span.show, [=](const TimeSpan& cut) {
                cut.from == cut.to ? time.check(cut.from) : span.check(cut);
            }};
}

Reader<TimeCurve<Time>> lifetime_reader() {
    constexpr double shortest_lifetime = 0.002;
    constexpr double longest_lifetime = 600;
    auto reader = value::curve_over_time({0, limits::seconds}, value::time({0, longest_lifetime}));
    reader.check = [=, check = reader.check](const TimeCurve<Time>& lifetime) {
        check(lifetime);
        const double longest = std::ranges::max_element(lifetime.values, {}, &Time::value)->value;
        const bool settled =
            std::ranges::count(lifetime.values, Time::Unit::event, &Time::unit) == 0;
        if (settled && longest < shortest_lifetime) {
            fail("{:g} s is too short to see. Give at least {:g}, such as 0.25", longest,
                 shortest_lifetime);
        }
    };
    return reader;
}

std::vector<Option> timing_options() {
    const Reader<Time> time = value::time({0, limits::seconds});
    std::vector options{
        option("lifetime", JOB_FIELD(trail.timing.lifetime), lifetime_reader(),
               "How long the trail stays: a time, or a curve over the clip")
            .always_recorded(),
        // The metadata has the windows themselves.
        option("window", JOB_FIELD(trail.timing.windows),
               value::or_word<EachStrike>(value::span(), "auto", "FROM:TO|@EVENT|auto"),
               "Draw only in this span; 'auto' finds each strike. @A:@B is from each A to the next "
               "B, and @A each span of an event")
            .unrecorded(),
        option("fade-in", JOB_FIELD(trail.timing.fade_in), time,
               "Each window takes this long to come in. By default it opens as a crescent"),
        option("fade-out", JOB_FIELD(trail.timing.fade_out), time,
               "The same to go out. 0 gives a square end"),
        option("cut", JOB_FIELD(trail.timing.cuts), cut_reader(),
               "Break the trail here, as it breaks at a jump"),
        option("no-cuts", JOB_FIELD(trail.timing.no_cuts), value::flag(),
               "Draw straight across jumps"),
        option("min-distance", JOB_FIELD(trail.timing.min_distance), value::length({0, 1e6}),
               "Base or tip must move this far between two sections")};
    for (Option& each : options) {
        each.varies = Option::Varies::by_clip;
    }
    return options;
}

std::vector<Option> look_options() {
    const Reader<double> share = value::number({0, 1});
    const auto mappings = value::choice<TrailUv>(
        {{"age", TrailUv::age}, {"stretch", TrailUv::stretch}, {"repeat", TrailUv::repeat}});
    return {
        option("color", JOB_FIELD(color), value::color(),
               "The colour at the blade, like '#ff8000' or 1,0.5,0")
            .unrecorded(),
        option("end-color", JOB_FIELD(end_color), value::color(), "The colour at the oldest end")
            .unrecorded(),
        option("gradient", JOB_FIELD(trail.look.gradient), value::gradient(),
               "Colours over age, from 0 at the blade to 1 at the oldest end"),
        option("opacity", JOB_FIELD(trail.look.opacity), value::curve({0, 1}),
               "The fade over age, in place of the look's"),
        option("width-curve", JOB_FIELD(trail.look.width), value::curve({0, 100}),
               "The width over age, as a share of the blade")
            .by_clip(),
        option("pivot", JOB_FIELD(trail.look.pivot), share,
               "Where the strip narrows to: 0 is the base and 1 the tip. By default the tip, "
               "or the middle with --width")
            .by_clip(),
        option("soft-edge", JOB_FIELD(trail.look.soft_edge), value::number({0, 0.5}),
               "The share of the width that fades at each edge"),
        option("thrust", JOB_FIELD(trail.look.thrust),
               value::choice<Thrust>(
                   {{"auto", Thrust::automatic}, {"on", Thrust::on}, {"off", Thrust::off}}),
               "Whether a strike gets a streak")
            .by_clip(),
        option("columns", JOB_FIELD(trail.look.columns), value::count({1, 256}),
               "Quads across the blade"),
        option("texture", JOB_FIELD(trail.look.texture), value::file(),
               "A PNG or JPEG. Its left edge is at the blade, and its top at the base"),
        layer_option(),
        option("uv", JOB_FIELD(trail.look.uv), mappings,
               "Lay the texture by age, stretched from head to tail, or on a static trail tiled. "
               "By default it is stretched over each window"),
        option("tile-length", JOB_FIELD(trail.look.tile_length), value::length({1e-4, 1e6}),
               "The length of one tile. By default it keeps the texture's proportions")};
}

void check_blade(Job& job, const Given& given) {
    const bool has_weapon = given.has("weapon");
    given.only_if(has_weapon,
                  {"weapon-offset", "weapon-rotation", "weapon-scale", "weapon-length", "grip"},
                  "without --weapon");
    given.one_of({"weapon-scale", "weapon-length"});
    given.one_of({"grip", "weapon-offset"});
    given.one_of({"grip", "weapon-rotation"});
    if (!has_weapon && output_has(job, "{weapon}")) {
        fail("the output has {{weapon}}, but there is no --weapon. Add one, or rename the output");
    }
    // A weapon's file gives the blade, and there --blade only picks a mesh of that file.
    if (!has_weapon) {
        given.one_of({"blade", "bone"});
    }
    for (const char* name : {"base", "tip", "height", "tip-bone", "width"}) {
        given.one_of({has_weapon ? "weapon" : "blade", name});
    }
    if (has_weapon && !given.has("bone")) {
        fail("--weapon needs a bone to hang from. Add --bone; 'trailbake inspect' lists the names");
    }
    given.one_of({"tip", "height", "width"});
    given.one_of({"tip-bone", "height", "width"});
    const bool has_end =
        given.has("tip") || given.has("height") || given.has("tip-bone") || given.has("width");
    if (has_weapon || given.has("blade") || (given.has("bone") && has_end)) {
        return;
    }
    const bool is_projectile =
        given.has("travel") && !given.has("bone") && !has_end && !given.has("base");
    if (!is_projectile) {
        fail("say where the blade is: --blade NAME, or --bone with one of --weapon, --tip, "
             "--height, --tip-bone or --width. 'trailbake inspect' lists the names");
    }
    job.trail.blade.profile = given.has("profile") ? job.trail.blade.profile : TrailProfile::cross;
}

void check_look(const Job& job, const Given& given) {
    const LookOptions& look = job.trail.look;
    given.one_of({"layer", "look"});
    given.one_of({"layer", "texture"});
    given.only_if(given.has("window"), {"round"}, "without a --window, which gives the strikes");
    given.only_if(look.uv == TrailUv::repeat, {"tile-length"}, "without --uv repeat");
    if (look.uv == TrailUv::repeat && job.playback.form != Playback::still) {
        fail("--uv repeat needs --playback static, or JSON output: the UVs of a skinned or morphed "
             "trail are fixed");
    }
    if (largest_value(look.width) == 0 || (look.opacity && largest_value(*look.opacity) == 0)) {
        fail("--{} is 0 throughout, so nothing would show. Try 0:1,1:0",
             largest_value(look.width) == 0 ? "width-curve" : "opacity");
    }
    given.only_if(job.trail.blade.profile == TrailProfile::ribbon, {"thrust"},
                  "on a cross, which needs no streak");
    const bool fades_narrow =
        job.playback.form != Playback::still &&
        (given.has("fade-in") || given.has("fade-out") || given.has("window"));
    given.only_if(fades_narrow || given.has("width-curve"), {"pivot"},
                  "unless the strip narrows. Add --width-curve");
}

void finish_trail(Job& job, const Given& given) {
    require_input(given);
    check_blade(job, given);
    const std::vector<Window>& windows = job.trail.timing.windows;
    const auto automatic = std::ranges::count(windows, Window(EachStrike()));
    if (automatic > 0 && automatic < std::ssize(windows)) {
        fail("--window auto does not go with given windows. Paste the ones that it prints");
    }
    const OutputFormat& format = finish_playback(job, given);
    job.playback.form = job.playback.form.value_or(format.forms.front());
    given.only_if(
        !format.has_sections || job.playback.form == Playback::still, {"playback"},
        fmt::format("in {}, where a trail's sections say how it moves. Write .glb or .gltf",
                    format.name));
    finish_colors(job, given, job.trail.look.gradient);
    if (job.playback.form == Playback::still && !windows.empty() && !given.has("columns")) {
        job.trail.look.columns = 2; // Its rows keep their width, so its texture hardly kinks.
    }
    if (job.trail.blade.width && !windows.empty() && !given.has("profile") &&
        !given.has("thrust")) {
        // A fist's or a foot's ribbon may be edge on.
        job.trail.blade.profile = TrailProfile::cross;
    }
    if (job.playback.max_triangles && !given.has("columns")) {
        // Rows follow the path, and columns only straighten the texture, so rows come first.
        constexpr int triangles_for_column = 250;
        job.trail.look.columns = std::clamp(*job.playback.max_triangles / triangles_for_column, 1,
                                            job.trail.look.columns);
    }
    given.only_if(job.playback.form != Playback::still, {"embed"},
                  "on a static trail, which has no animation. Use --playback skinned or morph");
    check_look(job, given);
    const LookOptions& look = job.trail.look;
    finish_glow(job, look.uv == TrailUv::repeat && !look.gradient.keys.empty()
                         ? "colours of your own on --uv repeat"
                         : "");
    check_smoothing(job, given, sample_rate(job.smooth).has_value());
    if (job.smooth.rate) {
        job.smooth.spline = spline_kind(job.smooth);
    }
}

Baker prepare_trails(const Job& job) {
    return [material = trail_material(job.trail, job.material)](const Performance& performance) {
        const Resolved& common = performance.common;
        const auto clips = mapped(performance.clips, [](const Performed& played) {
            return TrailClip{played.clip, played.unkeyed, played.options.trail};
        });
        return bake_trail(
            {performance.rig, common.space, common.job.smooth, common.job.playback, material},
            clips);
    };
}

constexpr const char* trail_examples = R"(Examples:
  trailbake trail hero.glb --clip 'S*' --blade Sword --window auto --embed -o hero-trails.glb
  trailbake trail hero.glb --clip Slash --bone weapon.r --base 0,0.15,0 --tip 0,1.1,0 -o slash.glb
  trailbake trail hero.fbx --clip '*' --blade Sword --playback static -o 'trails/{clip}.json'
  trailbake trail hero.glb --clip Run --bone foot.l --width 10cm --profile cross --loop -o foot.glb

A CURVE is one number, or KEY:VALUE,KEY:VALUE,... with straight lines between the keys.)";

} // namespace

KindRow trail_kind() {
    const OptionGroups groups{{"Blade", blade_options()},
                              {"Timing", timing_options()},
                              {"Look", with_material_options(look_options())},
                              {"Playback", playback_options()}};
    return {Kind::trail,
            "trail",
            "Bake the trail that a blade leaves",
            trail_examples,
            KindRow::Poses::never,
            true,
            with_common_options(groups),
            {"output", "clip", "clips-from", "blade", "bone", "weapon", "window", "lifetime",
             "look", "color", "embed"},
            finish_trail,
            prepare_trails};
}

} // namespace trailbake
