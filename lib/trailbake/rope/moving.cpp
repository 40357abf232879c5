#include "trailbake/rope/moving.h"

#include "trailbake/rope/cost.h"
#include "trailbake/rope/mesh/rows.h"
#include "trailbake/skin/skin.h"

namespace trailbake::rope {
namespace {

/// At each of the ruler's places, and drawn toward the start as it hides.
std::vector<Frame> true_frames(const Strand& strand, const Ruler& ruler, const Shape& shape,
                               double time) {
    std::vector<Frame> frames =
        ring_frames(strand.at(std::min(time, strand.duration)), ruler, shape);
    scale_about_head(frames, value_at(strand.size, time));
    return frames;
}

Strip make_strip(const Strand& strand, const Ruler& ruler, const Shape& shape, double end) {
    Strip strip{.shown = {0, end}, .tied_until = HUGE_VAL};
    strip.frames = [&](double time, std::span<const double> places) {
        const std::vector<Frame> all = true_frames(strand, ruler, shape, time);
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
    strip.outline = [&](double time) {
        return Outline{true_frames(strand, ruler, shape, time), ruler.places.size()};
    };
    const bool keeps_length = strand.rest_length && is_constant(*strand.rest_length) &&
                              shape.options.noise.amplitude == 0;
    strip.state = [&strand, keeps_length](double time) {
        return RodState{value_at(strand.size, time), strand.flight ? strand.flight(time) : 1,
                        has_landed(strand, time), keeps_length ? strand.rest_length->values[0] : 0};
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
    // A skin has at least four deformers.
    const std::size_t pieces = ruler.places.size() - 1;
    return {.corners = ruler.has_corners ? pieces * ((pieces + 2) / pieces) + 1 : 0,
            // Points move in straight lines, and so do jags and dense keys.
            .is_chained =
                !options.points && (!ruler.has_corners || !options.link.empty()) && !adapts,
            .turns_with_bone = !options.chain.empty(),
            .tail_bone = tail_bone(request),
            .bound_length = bound_length(shape, ruler),
            .radius = largest_radius(options),
            .tip_reach = largest_of(shape.pieces.end.positions, &Vec3::norm),
            // No one knows where a simulated rope should be, as they do a bone or their own points.
            .goal = adapts || options.points ? 0.001
                    : options.hang.from      ? 0.1
                                             : 0.01,
            .slack = !adapts && options.hang.from ? 0.04 : 0,
            .rest_time = fullest_time(first)};
}

} // namespace

Encoded bake_moving(const RopeRequest& request, const Shape& shape, const CentreLines& lines,
                    double size) {
    const PlaybackOptions& playback = request.playback;
    const bool morphs = form_of(request) == Playback::morph;
    const bool adapts = playback.key_rate.mode == KeyRate::Mode::adaptive;
    constexpr int most_corners = 96;
    const Ruler ruler = make_ruler(shape, lines.bind,
                                   morphs            ? SIZE_MAX
                                   : playback.joints ? *playback.joints * 2 / 3
                                                     : most_corners);
    StripSet set{.rig = request.rig,
                 .bone = bone_of(request),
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
        const Rigging& rigging = request.own.empty() ? request.rigging : request.own[index];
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

} // namespace trailbake::rope
