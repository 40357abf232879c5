// `rope`: its options, the rules between them, and its bake.

#include "trailbake/rope/rope.h"
#include "trailbake/bake/kinds.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/rope/line/points.h"

namespace trailbake {
namespace {

constexpr Range rope_size{1e-4, 1e6};

Reader<std::variant<PointFrames, Path>> points_reader() {
    const auto parse = [](const Json& given) {
        return given.is_string() ? read_inline_points(value::text_of(given))
                                 : read_json_points(given);
    };
    // The metadata has the centre line itself.
    const Reader<PointFrames> typed{ValueForm::points_or_file, "", parse,
                                    [](const PointFrames&) { return Json(); }, check_points};
    return value::either(typed, value::file(), "FILE|POINTS", [](const Json& given) {
        return given.is_string() && !is_inline_points(value::text_of(given));
    });
}

Place to_place(std::string_view text) {
    const std::optional<Vec3> point = to_point(text);
    return point ? Place(*point) : Place(std::string(text));
}

void check_place(const Place& place) {
    const Vec3* point = std::get_if<Vec3>(&place);
    point != nullptr ? value::vector().check(*point) : value::text("").check(place_text(place));
}

/// A bone's name, or a point, which a recipe can give as an array.
Reader<Place> place_reader() {
    const auto parse = [](Json given) -> Place {
        if (!given.is_array()) {
            return to_place(given.is_number() ? format_json_line(given) : value::text_of(given));
        }
        if (given.size() == 2) {
            given.push_back(0); // A point in 2D.
        }
        return value::vector().parse(given);
    };
    return {ValueForm::numbers, "BONE|X,Y,Z", parse,
            [](const Place& place) { return Json(place_text(place)); }, check_place};
}

Reader<Collider> collider_reader(bool is_capsule) {
    const std::string form = is_capsule ? "PLACE:PLACE:RADIUS" : "PLACE:RADIUS";
    const auto check = [form](const Collider& collider) {
        if (collider.ends.empty() || !(collider.radius > 0 && collider.radius <= limits::metres)) {
            fail("write {}, with a radius above 0. A place is a bone or a point x,y,z", form);
        }
        std::ranges::for_each(collider.ends.back(), check_place);
    };
    const auto parse = [is_capsule, check](const Json& given) {
        const std::string& word = value::text_of(given);
        const std::string places = word.substr(0, word.rfind(':'));
        Collider collider{{}, to_metres(word.substr(word.rfind(':') + 1)).value_or(0)};
        if (!is_capsule && places != word) {
            collider.ends.push_back({to_place(places), to_place(places)});
        }
        for (std::size_t colon = places.find(':'); is_capsule && colon != places.npos;
             colon = places.find(':', colon + 1)) {
            collider.ends.push_back(
                {to_place(places.substr(0, colon)), to_place(places.substr(colon + 1))});
        }
        within("'" + word + "'", [&] { check(collider); });
        return collider;
    };
    const auto show = [is_capsule](const Collider& collider) {
        const std::array<Place, 2>& ends = collider.ends.front();
        return Json(fmt::format("{}{}:{}", place_text(ends[0]),
                                is_capsule ? ":" + place_text(ends[1]) : "", collider.radius));
    };
    return {ValueForm::text, form, parse, show, check};
}

Reader<std::variant<double, TimeCurve<double>>> length_reader() {
    constexpr Range lengths{1e-3, 1e4};
    Reader<double> fixed = value::length(lengths);
    fixed.show = [](double metres) { return metres > 0 ? Json(metres) : Json(); };
    auto curve = value::curve_over_time({0, limits::seconds}, value::length({0, lengths.most}));
    curve.check = [fixed, check = curve.check](const TimeCurve<double>& given) {
        check(given);
        fixed.check(std::ranges::max(given.values));
    };
    auto reader = value::either(fixed, curve, "L|CURVE", [](const Json& given) {
        return given.is_array() || json_pieces(given, ':').size() > 1;
    });
    reader.form = curve.form;
    return reader;
}

std::vector<Option> centre_line_options() {
    return {
        option(
            "points", JOB_FIELD(rope.points), points_reader(),
            "A JSON or CSV file of points, FILE.svg[#ID], FILE.obj, or the points: '0,0 1,0 1,1'"),
        option("units", JOB_FIELD(rope.in_pixels),
               value::choice<bool>({{"m", false}, {"px", true}}),
               "'px' is for 2D: pixels with Y down, in options, points and JSON output"),
        option("chain", JOB_FIELD(rope.chain), value::text("FIRST LAST"),
               "Follow the bones from the first to the last")
            .with_words(2),
        option("from", JOB_FIELD(rope.hang.from), place_reader(),
               "Hang the rope from this bone or point"),
        option("closed", JOB_FIELD(rope.closed), value::flag(), "Join the last point to the first"),
        option("noise", JOB_FIELD(rope.noise.amplitude), value::length(rope_size),
               "Make the line jagged, as lightning is, by up to this much"),
        option("noise-spacing", JOB_FIELD(rope.noise.spacing), value::length(rope_size),
               "The distance between jags. By default, half of --noise"),
        option("seed", JOB_FIELD(rope.noise.seed), value::count({0, 2147483647}),
               "Picks the jags and the gusts"),
        option("noise-rate", JOB_FIELD(rope.noise.rate), value::number({0.01, 1000}, "HZ"),
               "Renew the jags this often, so that they flicker"),
        option("window", JOB_FIELD(rope.windows), value::span(),
               "Show the rope only in this span")};
}

std::vector<Option> hanging_options() {
    const auto solvers =
        value::choice<RopeSolver>({{"physics", RopeSolver::physics}, {"ik", RopeSolver::ik}});
    return {
        option("to", JOB_FIELD(rope.hang.to), place_reader(), "Hold the other end too"),
        option("length", JOB_FIELD(rope.hang.length), length_reader(),
               "The rope's length at rest. A curve over the clip pays it out"),
        option("from-offset", JOB_FIELD(rope.hang.from_offset), value::vector(),
               "Where the rope is tied, along the --from bone's axes"),
        option("to-offset", JOB_FIELD(rope.hang.to_offset), value::vector(),
               "The same for --to. On a --chain, a last point past its last bone"),
        option("solver", JOB_FIELD(rope.hang.solver), solvers,
               "'ik' follows the ends with no dynamics"),
        option("links", JOB_FIELD(rope.hang.links), value::count({4, 256}),
               "Rigid pieces in the simulated rope"),
        option("gravity", JOB_FIELD(rope.hang.gravity), value::vector(), "In m/s^2"),
        option("wind", JOB_FIELD(rope.hang.wind), value::vector(),
               "In m/s. At 10, a rope leans by 45 degrees"),
        option("gust", JOB_FIELD(rope.hang.gust), value::number({0, 4}),
               "The wind varies by up to this share, along the rope and over time"),
        option("damping", JOB_FIELD(rope.hang.damping), value::number({0, 1000}),
               "The rate at which the air slows the rope, in 1/s"),
        option(
            "stiffness", JOB_FIELD(rope.hang.stiffness), value::number({0, 2}),
            "The share of its length that the rope can hold out: 0 a chain, 0.2 a whip, 1 a rod"),
        option(
            "direction", JOB_FIELD(rope.hang.direction), value::direction(),
            "A stiff rope leaves --from this way, along the bone's axes. Without it, it swivels"),
        option("end-mass", JOB_FIELD(rope.hang.end_mass), value::number({0, 1000}),
               "A weight on the free end, as a multiple of the rope's own"),
        option("ground", JOB_FIELD(rope.hang.ground),
               value::length({-limits::metres, limits::metres}), "The height of a floor"),
        option("sphere", JOB_FIELD(rope.hang.spheres), collider_reader(false),
               "Keep the rope out of a sphere on a bone or a point"),
        option("capsule", JOB_FIELD(rope.hang.capsules), collider_reader(true),
               "Keep it out of a capsule between two. BONE@X,Y,Z is a point along a bone's axes"),
        option("collide", JOB_FIELD(rope.hang.collides_with_body),
               value::choice<bool>({{"none", false}, {"body", true}}),
               "'body' fits capsules to the character's mesh, and prints them"),
        option("release", JOB_FIELD(rope.hang.release), value::time({0, limits::seconds}),
               "The --to end lets go at this time"),
        option("settle", JOB_FIELD(rope.hang.settle), value::time({0, limits::seconds}),
               "The rope comes to rest over this time before its clip ends, so that clips join up. "
               "0 lets it swing on")};
}

std::vector<Option> rope_shape_options() {
    const auto profiles = value::choice<RopeProfile>({{"ribbon", RopeProfile::ribbon},
                                                      {"cross", RopeProfile::cross},
                                                      {"tube", RopeProfile::tube}});
    const auto joins = value::choice<RopeJoin>(
        {{"miter", RopeJoin::miter}, {"round", RopeJoin::round}, {"bevel", RopeJoin::bevel}});
    const auto caps = value::choice<RopeCap>(
        {{"flat", RopeCap::flat}, {"round", RopeCap::round}, {"none", RopeCap::none}});
    const auto planes = value::choice<RopePlane>(
        {{"xy", RopePlane::xy}, {"xz", RopePlane::xz}, {"yz", RopePlane::yz}});
    return {option("profile", JOB_FIELD(rope.profile), profiles,
                   "The cross-section. A cross is two ribbons at right angles")
                .always_recorded(),
            option("width", JOB_FIELD(rope.width), value::length(rope_size),
                   "The full width, or a tube's diameter")
                .always_recorded(),
            option("width-curve", JOB_FIELD(rope.width_curve), value::curve({0, 100}),
                   "Multiplies the width, from 0 at the start to 1 at the end"),
            option("sides", JOB_FIELD(rope.sides), value::count({3, 256}), "Faces around a tube"),
            option("join", JOB_FIELD(rope.join), joins,
                   "The outside of a corner. A miter past 120 degrees is round"),
            option("cap", JOB_FIELD(rope.cap), caps, "The two ends; by default flat"),
            option("plane", JOB_FIELD(rope.plane), planes,
                   "Lay the rope flat in this plane. 2D points lie in xy"),
            option("facing", JOB_FIELD(rope.facing), value::direction(),
                   "Turn the rope toward this direction all along. Without it, it twists least"),
            option("end", JOB_FIELD(rope.end), value::file(),
                   "A file whose mesh rides on the far end, with its +Y along the rope"),
            option("link", JOB_FIELD(rope.link), value::file(),
                   "A file whose mesh repeats along the rope, in place of the profile"),
            option("link-spacing", JOB_FIELD(rope.link_spacing), value::length(rope_size),
                   "From one --link to the next. By default, rings of wire interlock")};
}

std::vector<Option> rope_look_options() {
    const auto mappings =
        value::choice<RopeUv>({{"stretch", RopeUv::stretch}, {"repeat", RopeUv::repeat}});
    return {
        option("color", JOB_FIELD(color), value::color(), "The colour, like '#ff8000' or 1,0.5,0")
            .unrecorded(),
        option("end-color", JOB_FIELD(end_color), value::color(), "The colour at the far end")
            .unrecorded(),
        option("gradient", JOB_FIELD(rope.gradient), value::gradient(),
               "Colours from 0 at the start to 1 at the end"),
        option("texture", JOB_FIELD(rope.texture), value::file(),
               "A PNG or JPEG. Its left edge is at the start"),
        option("region", JOB_FIELD(rope.region),
               value::list(value::count({0, limits::image_side}), "X,Y,W,H"),
               "The part of --texture to use, in pixels from its top left"),
        option("uv", JOB_FIELD(rope.uv), mappings, "Lay the texture once, or tile it by length"),
        option("tile-length", JOB_FIELD(rope.tile_length), value::length(rope_size),
               "The length of one tile. By default it keeps the texture's proportions"),
        option("split-tiles", JOB_FIELD(rope.split_tiles), value::flag(),
               "Cut the mesh at each tile, so that u stays within 0 to 1, as an atlas needs"),
        option("unlit", JOB_FIELD(rope.unlit), value::flag(),
               "Take no light, as a laser does, and leave out the normals")};
}

void check_hanging(const HangOptions& hang, const Given& given) {
    const bool hung = given.has("from");
    for (const Option& option : hanging_options()) {
        given.only_if(hung || (option.name == "to-offset" && given.has("chain")),
                      {option.name.c_str()}, "without --from");
    }
    if (hung && !given.has("length")) {
        fail("--from needs the rope's --length");
    }
    given.only_if(hang.solver == RopeSolver::physics,
                  {"wind", "damping", "stiffness", "direction", "end-mass", "ground", "sphere",
                   "capsule", "collide", "release"},
                  "with --solver ik, which has no dynamics. Use --solver physics");
    given.only_if(given.has("to") || !hung, {"to-offset", "release"}, "without --to");
    given.only_if(given.has("wind"), {"gust"}, "without --wind");
    given.only_if(!given.has("to") || given.has("release"), {"end-mass"},
                  "on an end that --to holds");
    given.only_if(hang.stiffness > 0, {"direction"},
                  "on a limp rope. Add --stiffness, such as 0.2");
    given.only_if(!hung, {"closed"},
                  "on a hung rope. For a noose, give --to the same place as --from");
    // Metres a second squared: a hundred times the Earth's pull is still within the solver's step.
    constexpr double strongest_pull = 1000;
    for (const auto& [name, pull] :
         {std::pair("gravity", hang.gravity), std::pair("wind", hang.wind)}) {
        if (pull.norm() > strongest_pull) {
            fail("--{}: {:g} is past the limit of {:g}", name, pull.norm(), strongest_pull);
        }
    }
}

/// Whether any part of the rope, or anything in its way, is on a bone.
bool follows_bones(const RopeOptions& options) {
    const auto is_bone = [](const std::optional<Place>& place) {
        return place && std::holds_alternative<std::string>(*place);
    };
    const auto is_on_bone = [&](const Collider& collider) {
        return std::ranges::any_of(collider.ends.front(), is_bone);
    };
    const HangOptions& hang = options.hang;
    return !options.chain.empty() || hang.collides_with_body || is_bone(hang.from) ||
           is_bone(hang.to) || std::ranges::any_of(hang.spheres, is_on_bone) ||
           std::ranges::any_of(hang.capsules, is_on_bone);
}

bool pays_out(const HangOptions& hang) {
    const auto* curve = std::get_if<TimeCurve<double>>(&hang.length);
    return curve != nullptr && std::ranges::min(curve->values) < std::ranges::max(curve->values);
}

void check_rope_input(const Job& job, const Given& given) {
    const bool swings = pays_out(job.rope.hang) || job.rope.hang.gust > 0 || given.has("release");
    const bool acts = given.has("window") || given.has("noise-rate") || swings;
    given.only_if(!job.playback.embed || !given.has("chain"), {"space"},
                  "on an embedded --chain, which is where its bones are");
    if (given.has("input") && (acts || given.has("points"))) {
        return; // The clip gives the rope its time.
    }
    if (follows_bones(job.rope)) {
        if (!given.has("input")) {
            fail("a rope on a bone needs an input. Name an animated glTF or FBX file, or write a "
                 "point as x,y,z");
        }
        return;
    }
    constexpr std::string_view remedy = "on a rope that follows no bone";
    for (const auto& family : {motion_options(), blend_options()}) {
        for (const Option& option : family) {
            const bool is_time = option.name == "duration" || option.name == "loop";
            given.only_if(is_time && acts, {option.name.c_str()},
                          is_time
                              ? "on a rope that does not move. Add --wind with --gust, or --release"
                              : remedy);
        }
    }
    given.only_if(false,
                  {"clip", "clips-from", "unit-scale", "embed", "clips-unit-scale", "bone-map",
                   "meta", "events"},
                  remedy);
    given.only_if(swings, {"damping", "settle"}, "on a rope at rest");
    if (given.has("input")) {
        fail("the input '{}' has no effect {}. Leave it out; a file of points goes after --points",
             to_text(job.import.input), remedy);
    }
}

void check_rope_shape(const RopeOptions& rope, const Given& given) {
    const bool tube = rope.profile == RopeProfile::tube;
    given.only_if(tube, {"sides"}, "without --profile tube");
    given.only_if(!rope.closed, {"cap"}, "on a --closed rope, which has no ends");
    given.only_if(tube || rope.cap != RopeCap::none, {"cap"},
                  "as 'none', except on --profile tube");
    given.only_if(given.has("noise"), {"noise-spacing", "noise-rate"}, "without --noise");
    given.only_if(given.has("noise") || given.has("gust"), {"seed"}, "without --noise or --gust");
    given.only_if(rope.uv == RopeUv::repeat, {"tile-length", "split-tiles"}, "without --uv repeat");
    given.only_if(given.has("link"), {"link-spacing"}, "without --link");
    given.only_if(!given.has("link"),
                  {"profile", "width-curve", "join", "cap", "uv", "subdivisions", "segment-length"},
                  "on a rope of --link meshes");
    given.only_if(!pays_out(rope.hang), {"link"}, "on a --length that changes: links are rigid");
    given.only_if(!rope.closed, {"end"}, "on a --closed rope, which has no ends");

    if (largest_value(rope.width_curve) == 0) {
        fail("--width-curve is 0 throughout, so nothing would show. Try 0:1,1:0");
    }
}

void finish_rope_look(Job& job, const Given& given) {
    RopeOptions& rope = job.rope;
    finish_colors(job, given, rope.gradient);
    for (const char* name : {"end", "link"}) {
        given.one_of({"look", name});
    }
    given.only_if(given.has("texture"), {"region"}, "without a --texture");
    given.only_if(!given.has("end") && !given.has("link"), {"region"}, "with --end or --link");
    if (given.has("region") &&
        (rope.region.size() != 4 || rope.region[2] == 0 || rope.region[3] == 0)) {
        fail("--region: give X,Y,W,H in pixels, such as 64,32,64,64");
    }
    rope.split_tiles = rope.split_tiles || (given.has("region") && rope.uv == RopeUv::repeat);
    if (given.has("look")) {
        rope.unlit = true;
        rope.uv = given.has("uv") || given.has("texture") ? rope.uv : RopeUv::repeat;
    }
    finish_glow(job, is_graded(rope.gradient)                ? "colours that change along the rope"
                     : given.has("end") || given.has("link") ? "--end or --link"
                                                             : "");
}

void finish_rope(Job& job, const Given& given) {
    given.one_of({"points", "chain", "from"});
    if (!given.has("points") && !given.has("chain") && !given.has("from")) {
        fail("say where the rope is: --points FILE, --chain FIRST LAST, or --from with --length");
    }
    if (given.has("chain") && job.rope.chain.size() != 2) {
        fail("--chain takes two bones, the first and the last, and has {}", job.rope.chain.size());
    }
    if (job.rope.in_pixels) {
        finish_pixels(job, given);
    }
    if (const Path* file = job.rope.points ? std::get_if<Path>(&*job.rope.points) : nullptr;
        file != nullptr && is_drawing(*file)) {
        job.smooth.spline = job.smooth.spline.value_or(SplineKind::none);
    }
    check_hanging(job.rope.hang, given);
    if (given.has("from") && given.has("plane") &&
        flattened(job.rope.hang.gravity, job.rope.plane).isZero()) {
        fail("--plane: gravity has no part in this plane, so the rope cannot hang in it. Give a "
             "--gravity that does");
    }
    check_rope_input(job, given);
    finish_rope_look(job, given);
    check_rope_shape(job.rope, given);
    check_smoothing(job, given, true);

    // Morph targets are the only way in which some formats move.
    if (given.has("max-targets") && !effect_format(job.output).holds(Playback::skinned)) {
        job.playback.form = job.playback.form.value_or(Playback::morph);
    }
    finish_playback(job, given);
    given.only_if(job.playback.key_rate.mode != KeyRate::Mode::rate, {"rate"},
                  "beside a --key-rate, which sets the rate of a rope's keys");
}

Effect bake_ropes(const Performance& performance) {
    const Resolved& common = performance.common;
    const Job& job = common.job;
    // Whether a rope moves is known only once its points or its clip are read.
    const Playback moving =
        effect_format(job.output).holds(Playback::skinned) ? Playback::skinned : Playback::morph;
    const auto own =
        mapped(performance.clips, [](const Performed& each) { return each.options.rigging; });
    const std::vector<Clip> clips = mapped(performance.clips, &Performed::clip);
    return bake_rope({performance.rig, common.space, job.rope, common.rigging, job.smooth,
                      job.playback, job.material, moving, own, common.edits.blend.duration,
                      job.motion.loop},
                     clips);
}

constexpr const char* rope_examples = R"(Examples:
  trailbake rope hero.glb --clip Spin --from weapon.r --length 1.2 --profile tube -o whip.glb
  trailbake rope --points track.csv --closed --width 0.4 --texture road.png --uv repeat -o track.glb
  trailbake rope --points '0,0 4,1' --noise 0.3 --width 3cm --unlit -o bolt.glb
  trailbake rope --from 0,2,0 --to 3,2,0 --length 3.5 --profile tube -o cable.glb
  trailbake rope hero.glb --clip Run --chain sash.1 sash.5 --width 10cm --embed -o hero-sash.glb

On a rope, --spline joins the points or bones, and --rate puts a key on each of its frames.)";

} // namespace

KindRow rope_kind() {
    const OptionGroups groups{{"Centre line", centre_line_options()},
                              {"Hung with --from", hanging_options()},
                              {"Shape", rope_shape_options()},
                              {"Look", with_material_options(rope_look_options())},
                              {"Playback", playback_options()}};
    return {Kind::rope,
            "rope",
            "Bake a rope from points, a bone chain, physics or IK",
            rope_examples,
            KindRow::Poses::alone,
            true,
            with_common_options(groups),
            {"output", "clip", "points", "chain", "from", "to", "length", "profile", "width",
             "look", "embed"},
            finish_rope,
            [](const Job&) { return Baker(bake_ropes); }};
}

} // namespace trailbake
