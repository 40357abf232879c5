// The options of `rope`.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/core/limits.h"
#include "trailbake/rope/points.h"
#include "trailbake/rope/sources.h"

namespace trailbake {
namespace {

constexpr Range rope_size{1e-4, 1e6};

Option points_option() {
    Option points{"points", "A JSON or CSV file of 2D or 3D points, or the points: '0,0 1,0 1,1'",
                  "FILE|POINTS", Shape::points_or_file};
    points.read = [](Job& job, std::string_view word, double) {
        job.rope.points = value::text("").read(word, 0);
    };
    // The metadata has the centre line itself.
    points.show = [](const Job& job) {
        const std::string& source = job.rope.points;
        return is_inline_points(source) ? Json() : value::file().show(to_path(source));
    };
    return points;
}

/// A bone's name, or a point, which a recipe can give as an array.
Reader<std::string> place_reader() {
    Reader<std::string> reader = value::text("BONE|X,Y,Z");
    reader.shape = Shape::numbers;
    return reader;
}

std::vector<Option> centre_line_options() {
    return {
        points_option(),
        with_words(2, option("chain", JOB_FIELD(rope.chain), value::text("FIRST LAST"),
                             "Follow the bones from the first to the last")),
        option("from", JOB_FIELD(rope.hang.from), place_reader(),
               "Hang the rope from this bone or point"),
        option("closed", JOB_FIELD(rope.closed), value::flag(), "Join the last point to the first"),
        option("noise", JOB_FIELD(rope.noise.amplitude), value::length(rope_size),
               "Make the line jagged, as lightning is, by up to this much"),
        option("noise-spacing", JOB_FIELD(rope.noise.spacing), value::length(rope_size),
               "The distance between jags. By default, half of --noise"),
        option("seed", JOB_FIELD(rope.noise.seed), value::count({0, 2147483647}),
               "Picks the jags")};
}

std::vector<Option> hanging_options() {
    const auto solvers =
        value::choice<RopeSolver>({{"physics", RopeSolver::physics}, {"ik", RopeSolver::ik}});
    Option length = option("length", JOB_FIELD(rope.hang.length), value::length({1e-3, 1e4}),
                           "The rope's length at rest");
    length.show = [](const Job& job) {
        return job.rope.hang.from.empty() ? Json() : Json(job.rope.hang.length);
    };
    return {
        option("to", JOB_FIELD(rope.hang.to), place_reader(), "Hold the other end too"),
        length,
        option("from-offset", JOB_FIELD(rope.hang.from_offset), value::vector(),
               "Where the rope is tied, along the --from bone's axes"),
        option("to-offset", JOB_FIELD(rope.hang.to_offset), value::vector(), "The same for --to"),
        option("solver", JOB_FIELD(rope.hang.solver), solvers,
               "'ik' follows the ends with no dynamics"),
        option("links", JOB_FIELD(rope.hang.links), value::count({4, 256}),
               "Rigid pieces in the simulated rope"),
        option("gravity", JOB_FIELD(rope.hang.gravity), value::vector(), "In m/s^2"),
        option("wind", JOB_FIELD(rope.hang.wind), value::vector(),
               "In m/s. At 10, a rope leans by 45 degrees"),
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
        option("sphere", JOB_FIELD(rope.hang.spheres), value::text("PLACE:RADIUS"),
               "Keep the rope out of a sphere on a bone or a point"),
        option("capsule", JOB_FIELD(rope.hang.capsules), value::text("PLACE:PLACE:RADIUS"),
               "Keep it out of a capsule between two")};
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
    constexpr auto always = Option::Recorded::always;
    return {recorded(always, option("profile", JOB_FIELD(rope.profile), profiles,
                                    "The cross-section. A cross is two ribbons at right angles")),
            recorded(always, option("width", JOB_FIELD(rope.width), value::length(rope_size),
                                    "The full width, or a tube's diameter")),
            option("width-curve", JOB_FIELD(rope.width_curve),
                   value::curve(value::number({0, 1}), value::number({0, 100})),
                   "Multiplies the width, from 0 at the start to 1 at the end"),
            option("sides", JOB_FIELD(rope.sides), value::count({3, 256}), "Faces around a tube"),
            option("join", JOB_FIELD(rope.join), joins,
                   "The outside of a corner. A miter past 120 degrees is round"),
            option("cap", JOB_FIELD(rope.cap), caps, "The two ends"),
            option("plane", JOB_FIELD(rope.plane), planes,
                   "Lay the rope flat in this plane. 2D points lie in xy"),
            option("facing", JOB_FIELD(rope.facing), value::direction(),
                   "Turn the rope toward this direction all along. Without it, it twists least")};
}

std::vector<Option> rope_look_options() {
    const auto mappings =
        value::choice<RopeUv>({{"stretch", RopeUv::stretch}, {"repeat", RopeUv::repeat}});
    return {
        gradient_end("color", JOB_FIELD(rope.gradient), false,
                     "The colour, like '#ff8000' or 1,0.5,0"),
        gradient_end("end-color", JOB_FIELD(rope.gradient), true, "The colour at the far end"),
        option("gradient", JOB_FIELD(rope.gradient), value::gradient(),
               "Colours from 0 at the start to 1 at the end"),
        option("texture", JOB_FIELD(rope.texture), value::file(),
               "A PNG or JPEG. Its left edge is at the start"),
        option("uv", JOB_FIELD(rope.uv), mappings, "Lay the texture once, or tile it by length"),
        option("tile-length", JOB_FIELD(rope.tile_length), value::length(rope_size),
               "The length of one tile. By default it keeps the texture's proportions"),
        option("split-tiles", JOB_FIELD(rope.split_tiles), value::flag(),
               "Cut the mesh at each tile, so that u stays within 0 to 1, as an atlas needs"),
        option("unlit", JOB_FIELD(rope.unlit), value::flag(),
               "Glow, as a laser does, and leave out the normals")};
}

void check_hanging(const HangOptions& hang, const Given& given) {
    const bool hung = given.has("from");
    for (const Option& option : hanging_options()) {
        given.only_if(hung, {option.name.c_str()}, "without --from");
    }
    if (hung && !given.has("length")) {
        fail("--from needs the rope's --length");
    }
    given.only_if(
        hang.solver == RopeSolver::physics,
        {"wind", "damping", "stiffness", "direction", "end-mass", "ground", "sphere", "capsule"},
        "with --solver ik, which has no dynamics. Use --solver physics");
    given.only_if(given.has("to"), {"to-offset"}, "without --to");
    given.only_if(!given.has("to"), {"end-mass"}, "on an end that --to holds");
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

/// Clips and their edits need a bone to act on.
void check_rope_input(const Job& job, const Given& given) {
    if (rope::follows_bones(job.rope)) {
        if (!given.has("input")) {
            fail("a rope on a bone needs an input. Name an animated glTF or FBX file, or write a "
                 "point as x,y,z");
        }
        return;
    }
    constexpr std::string_view remedy = "on a rope that follows no bone";
    std::vector<Option> motion;
    add_motion_options(motion);
    for (const Option& option : motion) {
        given.only_if(false, {option.name.c_str()}, remedy);
    }
    given.only_if(false, {"clip", "clips-from", "unit-scale", "embed"}, remedy);
    given.only_if(false, {"damping"}, "on a rope at rest");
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
    given.only_if(given.has("noise"), {"noise-spacing", "seed"}, "without --noise");
    given.only_if(rope.uv == RopeUv::repeat, {"tile-length", "split-tiles"}, "without --uv repeat");
    given.one_of({"color", "gradient"});
    given.one_of({"end-color", "gradient"});
    if (largest_value(rope.width_curve) == 0) {
        fail("--width-curve is 0 throughout, so nothing would show. Try 0:1,1:0");
    }
}

} // namespace

void add_rope_options(std::vector<Option>& options) {
    add_input_options(options);
    add_group(options, "Centre line", centre_line_options());
    add_group(options, "Hung with --from", hanging_options());
    add_group(options, "Shape", rope_shape_options());
    add_group(options, "Look", rope_look_options());
    add_playback_options(options);
    add_motion_options(options);
    add_smoothing_options(options);
}

void finish_rope(Job& job, const Given& given) {
    given.one_of({"points", "chain", "from"});
    if (!given.has("points") && !given.has("chain") && !given.has("from")) {
        fail("say where the rope is: --points FILE, --chain FIRST LAST, or --from with --length");
    }
    if (given.has("chain") && job.rope.chain.size() != 2) {
        fail("--chain takes two bones, the first and the last, and has {}", job.rope.chain.size());
    }
    check_hanging(job.rope.hang, given);
    if (given.has("from") && given.has("plane") &&
        flattened(job.rope.hang.gravity, job.rope.plane).isZero()) {
        fail("--plane: gravity has no part in this plane, so the rope cannot hang in it. Give a "
             "--gravity that does");
    }
    check_rope_input(job, given);
    check_rope_shape(job.rope, given);
    check_smoothing(job, given, true);
    finish_playback(job, given, Playback::morph);
    // Whether a rope moves is known only once its points or its clip are read.
    if (!given.has("playback")) {
        job.playback.form.reset();
    }
}

} // namespace trailbake
