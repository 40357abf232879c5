#include "trailbake/rope/rope.h"

#include "trailbake/core/context.h"
#include "trailbake/playback/keys.h"
#include "trailbake/rope/line/lines.h"
#include "trailbake/rope/mesh/sweep.h"
#include "trailbake/skin/skin.h"

namespace trailbake {
namespace rope {
namespace {

constexpr std::size_t most_rope_targets = 4096; ///< The most that --max-targets takes.

/// The morph targets that all the clips share. JSON, which no engine plays, by default gets as many
/// as its length needs.
std::size_t target_budget(const RopeRequest& request, std::span<const Clip> clips) {
    constexpr double unhurried_rate = 60;
    const double rate = request.moving_form == Playback::morph ? unhurried_rate : 0;
    const auto by_length = static_cast<int>(std::clamp<double>(
        sum_of(clips, &Clip::duration) * rate, portable_targets, most_rope_targets));
    return request.playback.max_targets.value_or(by_length);
}

Strip make_strip(const Strand& strand, const Ruler& ruler, const Shape& shape, double end) {
    Strip strip{.shown = {0, end}, .tied_until = HUGE_VAL};
    // A frame at each of the ruler's places, drawn toward the start as the rope hides.
    strip.outline = [&](double time) {
        auto frames = ring_frames(strand.at(std::min(time, strand.duration)), ruler, shape);
        scale_about_head(frames, value_at(strand.size, time));
        return Outline{std::move(frames), ruler.places.size()};
    };
    strip.frames = [&ruler, outline = strip.outline](double time, std::span<const double> places) {
        const std::vector<Frame> all = outline(time).frames;
        return mapped(places, [&](double place) {
            const KeyPosition at = locate(ruler.places, place);
            const Frame& from = all[at.index];
            const Frame& to = all[at.next];
            const auto axis = [&](const Vec3& early, const Vec3& late) -> Vec3 {
                return unit_or(mix(early / early.norm(), late / late.norm(), at.fraction),
                               early.normalized()) *
                       mix(early.norm(), late.norm(), at.fraction);
            };
            return Frame{mix(from.origin, to.origin, at.fraction), axis(from.up, to.up),
                         axis(from.side, to.side)};
        });
    };
    const bool keeps_length = strand.rest_length && is_constant(*strand.rest_length) &&
                              shape.options.noise.amplitude == 0;
    strip.state = [&strand, keeps_length](double time) {
        // It has landed once it is at its tie on the frames at both sides of this time.
        const auto landed = [&](double key) {
            return strand.flight(std::min(key / strand.frame_rate, strand.duration)) == 1;
        };
        const double frame = time * strand.frame_rate;
        return RodState{value_at(strand.size, time), strand.flight(time),
                        landed(std::floor(frame)) && landed(std::ceil(frame)),
                        keeps_length ? strand.rest_length->values[0] : 0};
    };
    return strip;
}

/// Empty if nothing holds the far end, or its points are the user's.
std::optional<int> tail_bone(const RopeRequest& request) {
    const Rigging& rigging = request.rigging;
    if (!request.options.chain.empty()) {
        return request.options.closed ? rigging.bones.front() : rigging.bones.back();
    }
    return rigging.to ? std::optional(rigging.to->bone ? rigging.bones[*rigging.to->bone] : no_node)
                      : std::nullopt;
}

Rod make_rod(const RopeRequest& request, const Shape& shape, const Ruler& ruler,
             const Strand& first) {
    const RopeOptions& options = shape.options;
    const bool adapts = request.playback.key_rate.mode == KeyRate::Mode::adaptive;
    // A skin has at least four deformers, so a rope of one or two pieces has each divided.
    const std::size_t pieces = ruler.places.size() - 1;
    return {.corners = ruler.has_corners ? pieces * ((pieces + 2) / pieces) + 1 : 0,
            // Points move in straight lines, and so do jags and dense keys.
            .is_chained =
                !options.points && (!ruler.has_corners || !options.link.empty()) && !adapts,
            .turns_with_bone = !options.chain.empty(),
            .tail_bone = tail_bone(request),
            .bound_length = ruler.bound_length,
            .radius = largest_radius(options),
            .tip_reach = largest_of(shape.pieces.end.positions, &Vec3::norm),
            // No one knows where a simulated rope should be, as they do a bone or their own points.
            .goal = adapts || options.points ? 0.001
                    : options.hang.from      ? 0.1
                                             : 0.01,
            .slack = !adapts && options.hang.from ? 0.04 : 0,
            .rest_time = fullest_time(first)};
}

/// The centre lines as a skin or as morph targets. `size` is the rope's whole length.
Encoded encode(const RopeRequest& request, const Shape& shape, const CentreLines& lines,
               const Ruler& ruler, double size) {
    const PlaybackOptions& playback = request.playback;
    const bool morphs = request.form() == Playback::morph;
    const bool adapts = playback.key_rate.mode == KeyRate::Mode::adaptive;
    StripSet set{.rig = request.rig,
                 .bone = request.bone(),
                 .space = request.space,
                 .embedded = playback.embed,
                 .thins_keys = adapts,
                 .copies_all_keys =
                     playback.key_rate.mode == KeyRate::Mode::file && !request.smooth.rate,
                 .rod = make_rod(request, shape, ruler, lines.strands.front())};
    const std::size_t rows_in_span = set.rod->is_chained && shape.options.hang.from ? 2 : 3;
    set.mesh = [&](std::size_t spans) {
        return make_rows(shape, ruler, lines.bind, std::max<std::size_t>(rows_in_span * spans, 24),
                         playback.max_triangles);
    };
    for (std::size_t index = 0; index < lines.strands.size(); ++index) {
        const Strand& strand = lines.strands[index];
        const Clip& clip = lines.clips[index];
        // In its own file it lasts whole frames, which Unreal needs, unless it loops.
        const double whole =
            frames_to_reach(strand.duration, strand.frame_rate) / strand.frame_rate;
        const double end =
            !playback.embed && !strand.ending.cycle && whole > strand.duration + step_margin
                ? whole
                : strand.duration;
        const std::optional<double> rate = morphs   ? request.smooth.rate
                                           : adapts ? std::nullopt
                                                    : std::optional(strand.frame_rate);
        StripClip& keyed = set.clips.emplace_back(StripClip{
            .clip = &clip,
            .keys = end > 0 ? key_times(end, rate, clip.frame_rate, strand.corners, strand.steps)
                            : std::vector{0.0},
            .strips = {make_strip(strand, ruler, shape, end)},
            .size = size});
        keyed.rate = rate && keyed.keys.size() <= time_grid({0, end}, *rate).size() ? *rate : 0;
        const Rigging& rigging = request.rigging_in(index);
        keyed.strips[0].tail_tied_until =
            !shape.options.hang.from || rigging.to ? rigging.release : -1;
    }
    const double tolerance = request.smooth.tolerance;
    // A ring that turns between two targets shrinks, and must keep most of its width.
    constexpr double width_share = 0.04;
    if (morphs) {
        const std::size_t spans =
            std::max<std::size_t>(lines.bind.points.size() / (shape.options.hang.from ? 3 : 1), 16);
        return to_morph(set, spans, target_budget(request, lines.clips),
                        std::min(tolerance, set.rod->radius * width_share));
    }
    // A whip needs nine spans. One that pays out has some of them wound in, and points may do
    // anything.
    const bool is_whip = shape.options.hang.from && is_constant(request.rigging.length);
    const double spans = !shape.options.chain.empty() ? 6 : is_whip ? 9 : 14;
    return skin_within_budget(set, playback.joints, spans, tolerance);
}

void add_moving(Effect& effect, const RopeRequest& request, Shape shape, const CentreLines& lines,
                double length, double rest_length) {
    const RopeOptions& options = shape.options;
    if (options.join != RopeJoin::miter) {
        fail("--join needs --playback static: a moving rope keeps the same vertices at all times");
    }
    // Rows and joints are far apart on a thin rope, and must not twist much from one to the next.
    constexpr double twists = 2;
    shape.twist_length = length / twists;
    const double size = std::max(rest_length, length);
    const std::size_t most_corners =
        request.playback.joints ? *request.playback.joints * 2 / 3 : 96;
    const Ruler ruler =
        make_ruler(shape, lines.bind, request.form() == Playback::morph ? SIZE_MAX : most_corners);
    Encoded encoded = encode(request, shape, lines, ruler, size);
    effect.figures["tile_length"] = tile_length(shape, ruler.alongs.back());
    Baked& baked = effect.baked = std::move(encoded.baked);
    // Rails do not reach around a tube, a link or a round cap.
    double margin = 0;
    if (!options.link.empty()) {
        margin = bounds_of(shape.pieces.link.positions).sizes().maxCoeff() / 2;
    } else if (options.cap == RopeCap::round || options.profile == RopeProfile::tube) {
        margin = largest_radius(options);
    }
    for (std::size_t index = 0; index < encoded.errors.size(); ++index) {
        StripErrors& errors = encoded.errors[index];
        errors.stretch.distance *= size / rest_length;
        Report& report = effect.reports.emplace_back(Report{.error = errors.worst(),
                                                            .parts = {{"start", errors.head}},
                                                            .gate = default_gate(size)});
        if (options.hang.to || !options.chain.empty()) {
            report.parts.push_back({"end", errors.tail});
        }
        report.parts.push_back({"width", errors.thinning, true});
        report.figures["duration"] = baked.animations[index].duration;
        report.figures["stretch"] = measured_json(errors.stretch, true);
        baked.bounds.extend(
            Box(errors.bounds.min().array() - margin, errors.bounds.max().array() + margin));
    }
    baked.culling = baked.targets.empty()
                        ? baked.bounds.transformed(space_at_rest(request.rig, request.held()))
                        : morph_bounds(baked);
}

void add_still(Effect& effect, const RopeRequest& request, const Shape& shape, StillRope& still,
               const CentreLines& lines) {
    const Strand& strand = lines.strands[0];
    const PlaybackOptions& playback = request.playback;
    const auto refuse = [](const char* flag, bool is_given) {
        if (is_given) {
            fail("{} has no effect on a rope that does not move", flag);
        }
    };
    refuse("--rate", request.smooth.rate.has_value());
    refuse("--joints", playback.joints.has_value());
    refuse("--max-targets", playback.max_targets.has_value());
    refuse("--key-rate", playback.key_rate != KeyRate());
    refuse("--window", !shape.options.windows.empty());
    refuse("--noise-rate", shape.options.noise.rate.has_value());
    if (still.mesh.indices.empty()) {
        fail("the rope has no area that a float can hold. Check --width, and move it nearer to the "
             "origin");
    }
    effect.figures["tile_length"] = tile_length(shape, still.length);
    effect.baked.bounds = bounds_of(still.mesh.positions);
    effect.baked.mesh = std::move(still.mesh);
    if (const int bone = request.bone(); playback.embed && bone != no_node) {
        const Affine place =
            make_motion(request.rig, lines.clips[0], {bone}, request.space).at(0)[0];
        effect.baked.mesh = transformed(inverse_at(place, 0), std::move(effect.baked.mesh));
    }
    const double rest = strand.rest_length ? value_at(*strand.rest_length, 0) : still.length;
    Report& report = effect.reports.emplace_back(Report{.error = {still.error}});
    report.figures["stretch"] = measured_json({std::abs(still.length / rest - 1)}, true);
}

Effect build_rope(const RopeRequest& request, const Shape& shape, const CentreLines& lines) {
    const Strand& strand = lines.strands[0];
    if (!lines.moves() && request.playback.form.value_or(Playback::still) != Playback::still) {
        fail("--playback: this rope does not move, so it can only be static");
    }
    const bool still = !lines.moves() || request.playback.form == Playback::still;
    // Timed points may grow from nothing, and then have no first frame to describe.
    StillRope first = still_rope(still || strand.rest_length ? strand.at(0) : lines.bind, shape,
                                 still ? request.playback.max_triangles : std::nullopt);
    const double rest_length =
        strand.rest_length ? largest_value(*strand.rest_length) : first.length;
    Effect effect{.figures = {{"length", first.length}, {"rest_length", rest_length}}};
    if (still) {
        add_still(effect, request, shape, first, lines);
    } else {
        add_moving(effect, request, shape, lines, first.length, rest_length);
    }
    effect.figures["centre_line"] = to_json(first.outline.centre);
    effect.figures["distances"] = mapped(arc_lengths(first.outline.centre),
                                         [](double metres) -> double { return narrow(metres); });
    effect.figures["left_edge"] = to_json(first.outline.left);
    effect.figures["right_edge"] = to_json(first.outline.right);
    return effect;
}

void note_strains(const std::vector<Strand>& strands) {
    std::map<std::string, Strain> worst;
    for (const Strand& strand : strands) {
        for (const auto& [kind, strain] : strand.strains) {
            worst[kind] = std::ranges::max(worst[kind], strain, {}, &Strain::amount);
        }
    }
    for (const auto& entry : worst) {
        add_note(entry.second.text);
    }
}

} // namespace

void check_cost(const RopeRequest& request, std::span<const Clip> clips) {
    constexpr double fewest_targets_a_second = 10;
    const PlaybackOptions& playback = request.playback;
    if (request.form() == Playback::morph) {
        // Whoever sets a limit of their own has chosen to see fewer.
        const std::size_t most =
            playback.max_targets ? most_rope_targets : target_budget(request, clips);
        if (sum_of(clips, &Clip::duration) * fewest_targets_a_second > static_cast<double>(most)) {
            fail("{:g} s of rope is past the limit of {} morph targets, at {:g} a second. Use {}"
                 "--range or --playback skinned",
                 sum_of(clips, &Clip::duration), most, fewest_targets_a_second,
                 most < most_rope_targets ? "--max-targets, " : "");
        }
    }
    constexpr int default_joints = 48;
    const double keys = sum_of(clips, [&](const Clip& clip) {
        return clip.duration * request.frame_rate(clip.frame_rate) *
               playback.joints.value_or(default_joints);
    });
    if (request.form() != Playback::still && keys > limits::samples) {
        fail("{:.0f} keys is past the limit of {} for one rope. Use --range, a lower rate or fewer "
             "--joints",
             keys, limits::samples);
    }
}

} // namespace rope

Effect bake_rope(const RopeRequest& request, std::span<const Clip> clips) {
    RopeOptions options = request.options;
    const Material material = rope::rope_material(options, request.material);
    rope::Shape shape{.options = options,
                      .smooth = request.smooth,
                      .texture_aspect = material.texture_aspect,
                      .pieces = rope::read_pieces(options)};
    // A chain bends only between its own links.
    if (const double links = largest_value(request.rigging.length) / shape.pieces.link_spacing;
        options.hang.from && options.hang.links == HangOptions().links && links >= 3.5 &&
        links <= 256) {
        options.hang.links = static_cast<int>(std::round(links));
        shape.smooth.spline = SplineKind::none;
    }
    const rope::CentreLines lines = rope::make_centre_lines(request, options, shape.pieces, clips);
    if (options.noise.amplitude > 0) {
        shape.smooth.spline = SplineKind::none; // The jags already lie along the spline.
    }

    Effect result = rope::build_rope(request, shape, lines);
    for (std::size_t index = 0; index < std::min(result.reports.size(), clips.size()); ++index) {
        result.reports[index].clip = index;
    }
    rope::note_strains(lines.strands);
    Baked& baked = result.baked;
    baked.parent = request.playback.embed ? request.bone() : no_node;
    baked.material = material;
    if (material.region) {
        const auto& [low, high] = *material.region;
        for (Vec2& uv : baked.mesh.uvs) {
            uv = low + uv.unaryExpr(&saturate).cwiseProduct(high - low);
        }
    }
    if (options.unlit) {
        baked.mesh.tangents.clear();
    }
    // Bevy makes up normals for a mesh that has none, and its morph targets then no longer fit.
    if (options.unlit && baked.playback != Playback::morph) {
        baked.mesh.normals.clear();
    }
    return result;
}

} // namespace trailbake
