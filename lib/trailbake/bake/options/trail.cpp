// The options of `trail`.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"
#include "trailbake/core/limits.h"

namespace trailbake {
namespace {

constexpr double longest_lifetime = 600;

std::vector<Option> blade_options() {
    const auto profiles = value::choice<TrailProfile>(
        {{"ribbon", TrailProfile::ribbon}, {"cross", TrailProfile::cross}});
    return {option("bone", JOB_FIELD(trail.blade.bone), value::text("NAME"),
                   "The bone that holds the blade"),
            recorded(Option::Recorded::always,
                     option("base", JOB_FIELD(trail.blade.base), value::vector(),
                            "Where the blade starts, along the bone's axes")),
            option("tip", JOB_FIELD(trail.blade.tip), value::vector(), "Where the blade ends"),
            option("height", JOB_FIELD(trail.blade.height), value::length({-1e6, 1e6}),
                   "The blade runs this far from its base, along the bone's +Y"),
            option("tip-bone", JOB_FIELD(trail.blade.tip_bone), value::text("NAME"),
                   "The blade ends on this bone; --tip is then an offset from it"),
            recorded(Option::Recorded::never,
                     option("blade", JOB_FIELD(blade_mesh), value::text("MESH_NODE"),
                            "Find the bone, base and tip from this weapon's geometry")),
            option("width", JOB_FIELD(trail.blade.width), value::length({1e-4, 1e6}),
                   "A strip this wide, centred on the bone and lying across its travel"),
            option("profile", JOB_FIELD(trail.blade.profile), profiles,
                   "A cross is two strips at right angles, and shows from every side"),
            option("up", JOB_FIELD(trail.blade.up), value::direction(),
                   "Keep the blade along this fixed direction, whichever way the bone turns")};
}

Option window_option() {
    Option window = option("window", JOB_FIELD(trail.timing.windows), value::span(),
                           "Draw only in this span. 'auto' finds each strike");
    window.placeholder = "FROM:TO|auto";
    window.recorded = Option::Recorded::never; // The metadata has the windows themselves.
    window.read = [read = window.read](Job& job, std::string_view word, double frame_rate) {
        if (lower_case(word) == "auto") {
            job.trail.timing.find_windows = true;
        } else {
            read(job, word, frame_rate);
        }
    };
    return window;
}

Reader<Span> cut_reader() {
    Reader<Span> reader = value::span();
    reader.placeholder = "TIME|FROM:TO";
    reader.read = [read = reader.read](std::string_view word, double frame_rate) {
        if (word.find(':') != std::string_view::npos) {
            return read(word, frame_rate);
        }
        const double time = value::time({0, limits::seconds}).read(word, frame_rate);
        return Span{time, time};
    };
    return reader;
}

std::vector<Option> timing_options() {
    const Reader<double> time = value::time({0, limits::seconds});
    return {recorded(Option::Recorded::always,
                     option("lifetime", JOB_FIELD(trail.timing.lifetime),
                            value::curve(time, value::time({0, longest_lifetime})),
                            "How long the trail stays: a time, or a curve over the clip")),
            window_option(),
            option("fade-in", JOB_FIELD(trail.timing.fade_in), time,
                   "Each window takes this long to come in"),
            option("fade-out", JOB_FIELD(trail.timing.fade_out), time,
                   "Each window takes this long to go out"),
            option("cut", JOB_FIELD(trail.timing.cuts), cut_reader(),
                   "Break the trail here, as it breaks at a jump"),
            option("no-cuts", JOB_FIELD(trail.timing.no_cuts), value::flag(),
                   "Draw straight across jumps"),
            option("min-distance", JOB_FIELD(trail.timing.min_distance), value::length({0, 1e6}),
                   "Base or tip must move this far between two sections")};
}

std::vector<Option> look_options() {
    const Reader<double> share = value::number({0, 1});
    const auto mappings = value::choice<TrailUv>(
        {{"age", TrailUv::age}, {"stretch", TrailUv::stretch}, {"repeat", TrailUv::repeat}});
    return {gradient_end("color", JOB_FIELD(trail.look.gradient), false,
                         "The colour at the blade, like '#ff8000' or 1,0.5,0"),
            gradient_end("end-color", JOB_FIELD(trail.look.gradient), true,
                         "The colour at the oldest end"),
            option("gradient", JOB_FIELD(trail.look.gradient), value::gradient(),
                   "Colours over age, from 0 at the blade to 1 at the oldest end"),
            option("opacity", JOB_FIELD(trail.look.opacity), value::curve(share, share),
                   "The fade over age"),
            option("width-curve", JOB_FIELD(trail.look.width),
                   value::curve(share, value::number({0, 100})),
                   "The width over age, as a share of the blade"),
            option("pivot", JOB_FIELD(trail.look.pivot), share,
                   "Where the strip narrows to: 0 is the base and 1 the tip. By default the tip, "
                   "or the middle with --width"),
            option("soft-edge", JOB_FIELD(trail.look.soft_edge), value::number({0, 0.5}),
                   "The share of the width that fades at each edge"),
            option("columns", JOB_FIELD(trail.look.columns), value::count({1, 256}),
                   "Quads across the blade"),
            option("texture", JOB_FIELD(trail.look.texture), value::file(),
                   "A PNG or JPEG. Its left edge is at the blade, and its top at the base"),
            option("uv", JOB_FIELD(trail.look.uv), mappings,
                   "Lay the texture by age, or on a static trail stretched or tiled by distance"),
            option("tile-length", JOB_FIELD(trail.look.tile_length), value::length({1e-4, 1e6}),
                   "The length of one tile. By default it keeps the texture's proportions")};
}

void check_blade(const Given& given) {
    for (const char* name : {"bone", "base", "tip", "height", "tip-bone", "width"}) {
        given.one_of({"blade", name});
    }
    given.one_of({"tip", "height", "width"});
    given.one_of({"tip-bone", "height", "width"});
    const bool has_end =
        given.has("tip") || given.has("height") || given.has("tip-bone") || given.has("width");
    if (!given.has("blade") && !(given.has("bone") && has_end)) {
        fail("say where the blade is: --blade MESH_NODE, or --bone with one of --tip, --height, "
             "--tip-bone or --width. 'trailbake inspect' lists the names");
    }
}

void check_timing(const TimingOptions& timing) {
    constexpr double shortest_lifetime = 0.002;
    if (largest_value(timing.lifetime) < shortest_lifetime) {
        fail("--lifetime: {:g} s is too short to see. Give at least {:g}, such as 0.25",
             largest_value(timing.lifetime), shortest_lifetime);
    }
    if (timing.find_windows && !timing.windows.empty()) {
        fail("--window auto does not go with given windows. Paste the ones that it prints");
    }
}

void check_look(const Job& job, const Given& given) {
    const LookOptions& look = job.trail.look;
    given.one_of({"color", "gradient"});
    given.one_of({"end-color", "gradient"});
    given.only_if(look.uv == TrailUv::repeat, {"tile-length"}, "without --uv repeat");
    if (look.uv != TrailUv::age && job.playback.form != Playback::still) {
        fail("--uv by distance needs --playback static, or JSON output: the UVs of a skinned or "
             "morphed trail are fixed, and follow its age");
    }
    if (largest_value(look.width) == 0 || largest_value(look.opacity) == 0) {
        fail("--{} is 0 throughout, so nothing would show. Try 0:1,1:0",
             largest_value(look.width) == 0 ? "width-curve" : "opacity");
    }
    const bool fades_narrow =
        job.playback.form != Playback::still && (given.has("fade-in") || given.has("fade-out"));
    given.only_if(fades_narrow || given.has("width-curve"), {"pivot"},
                  "unless the strip narrows. Add --width-curve");
}

} // namespace

void add_trail_options(std::vector<Option>& options) {
    add_input_options(options);
    add_group(options, "Blade", blade_options());
    add_group(options, "Timing", timing_options());
    add_group(options, "Look", look_options());
    add_playback_options(options);
    add_motion_options(options);
    add_smoothing_options(options);
}

void finish_trail(Job& job, const Given& given) {
    require_input(given);
    check_blade(given);
    check_timing(job.trail.timing);
    finish_playback(job, given, Playback::still);
    job.playback.form = job.playback.form.value_or(Playback::skinned);
    given.only_if(job.playback.form != Playback::still, {"embed"},
                  "on a static trail, which has no animation. Use --playback skinned or morph");
    check_look(job, given);
    check_smoothing(job, given, sample_rate(job.smooth).has_value());
    if (job.smooth.rate) {
        job.smooth.spline = spline_kind(job.smooth);
    }
}

} // namespace trailbake
