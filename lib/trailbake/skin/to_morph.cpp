#include "trailbake/playback/keys.h"
#include "trailbake/skin/budget.h"

namespace trailbake {
namespace {

/// For each lane, each row: in metres, in the space of the keys.
using RowFrames = std::vector<std::vector<Frame>>;

/// A miss, scaled so that the tolerance is what it may be. The body may stray ten times as far. A
/// gap at the bone shows sooner, but where targets run short the head must not take them all.
double felt_miss(double miss, bool is_head, double tolerance) {
    return is_head ? std::min(2 * miss, 0.3 * miss + 2 * tolerance) : miss / 10;
}

/// Metres for a unit of the space of the keys.
double key_unit(const StripSet& set) {
    return set.embedded && set.bone != no_node ? rest_scale(set.rig, set.bone).maxCoeff() : 1;
}

/// The times that frames are chosen from, of which some are required. `probe` is no use here, since
/// it would close in on a corner again for each row that passes it.
std::vector<Break> candidate_times(const StripClip& clip, const Motion& root, std::size_t budget) {
    constexpr double candidates_per_frame = 6;
    const double most = candidates_per_frame * static_cast<double>(budget);
    const Span whole{0, clip.keys.back()};
    std::vector<double> required = clip.rate > 0 ? clip.keys : std::vector<double>();
    std::vector<Span> live;
    for (const Strip& strip : clip.strips) {
        const std::size_t first = clip.key_at(strip.shown.from);
        append(required, {clip.keys[first > 0 ? first - 1 : 0], strip.shown.from, strip.tied_until,
                          strip.shown.to,
                          clip.keys[std::max<std::size_t>(clip.key_at(strip.shown.to), 1) - 1]});
        live.push_back({clip.keys[first], clip.keys[clip.key_at(strip.shown.to)]});
    }
    for (const double step : root.steps) {
        append(required, {step - step_margin, step, step + step_margin});
    }
    live = merge_spans(std::move(live));
    const double seconds = sum_of(live, &Span::length);
    std::vector<double> corners =
        static_cast<double>(root.corners.size()) < most ? root.corners : std::vector<double>();
    std::vector<Break> candidates;
    for (const Break& next : make_breaks(whole, std::move(corners), std::move(required))) {
        const Span gap{candidates.empty() ? 0 : candidates.back().time, next.time};
        const bool shows = std::ranges::any_of(
            live, [&](const Span& span) { return span.contains(mix(gap.from, gap.to, 0.5)); });
        const double pieces = shows ? std::ceil(gap.length() * most / seconds) : 1;
        for (int piece = 1; piece < pieces; ++piece) {
            candidates.push_back({mix(gap.from, gap.to, piece / pieces), Mark::smooth});
        }
        candidates.push_back(next);
    }
    return candidates;
}

/// A lane with no strip is a point.
RowFrames frames_at(const StripSet& set, const StripClip& clip, const Motion& root,
                    std::span<const double> places, double time) {
    RowFrames rows(set.lanes, std::vector<Frame>(places.size()));
    for (const Strip& strip : clip.strips) {
        if (Span{strip.shown.from - 1e-9, strip.shown.to + 1e-9}.contains(time)) {
            const Affine to_keys = root.at(time).front().inverse();
            const auto moved = [&](const Frame& frame) { return transformed(to_keys, frame); };
            rows[strip.lane] = mapped(strip.frames(time, places), moved);
        }
    }
    return rows;
}

void add_animation(Baked& baked, const StripSet& set, const StripMesh& mesh, const StripClip& clip,
                   std::size_t budget, double tolerance) {
    const Motion root = parent_motion(set, clip);
    const std::vector<Break> times = candidate_times(clip, root, budget);
    check_frame_count(
        static_cast<std::size_t>(std::ranges::count(times, Mark::required, &Break::mark)), budget);
    const auto candidates = mapped(times, [&](const Break& each) {
        return Probe<RowFrames>{each.time, frames_at(set, clip, root, mesh.places, each.time),
                                each.mark};
    });
    tolerance /= key_unit(set);
    std::vector<Vec2> offsets =
        tabulate(mesh.rails.size(), [&](std::size_t rail) { return mesh.rail_offset(0, rail); });
    if (set.rod) {
        offsets = {Vec2::UnitX() * set.rod->radius,
                   Vec2::UnitY() * std::max(set.rod->radius, set.rod->tip_reach)};
    }
    const auto error = [&](const RowFrames& from, const RowFrames& to, double fraction,
                           const RowFrames& actual) {
        double worst = 0;
        for (std::size_t lane = 0; lane < set.lanes; ++lane) {
            for (std::size_t row = 0; row < mesh.rows(); ++row) {
                const Frame& truth = actual[lane][row];
                for (const Vec2& offset : offsets) {
                    const Vec3 played = mix(point_in(from[lane][row], offset),
                                            point_in(to[lane][row], offset), fraction);
                    const double miss = distance(played, point_in(truth, offset));
                    if (set.rod) {
                        worst = std::max(worst, miss);
                    } else if (!truth.up.isZero(0)) {
                        worst = std::max(worst, felt_miss(miss, row == 0, tolerance));
                    }
                }
            }
        }
        return worst;
    };
    const auto fit = [&](double trial) { return choose_keys(candidates, trial, error); };
    std::vector<Probe<RowFrames>> frames = fit(tolerance);
    if (frames.size() > budget) {
        constexpr double close_enough = 1.15;
        frames = tightest_fit(budget, tolerance, tolerance * loosest_factor, close_enough, fit);
        check_frame_count(frames.size(), budget);
    }
    baked.animations.push_back({.name = clip.clip->name, .duration = clip.keys.back()});
    for (const Probe<RowFrames>& frame : frames) {
        Mesh posed;
        for (const std::vector<Frame>& lane : frame.value) {
            append_mesh(posed, posed_mesh(mesh, lane));
        }
        add_frame(baked, frame.time, posed.positions, posed.normals);
    }
}

/// A trail's lies beside its first strip, so that its targets are small offsets. No frame shows it.
Mesh base_mesh(const StripSet& set, const StripMesh& strip_mesh) {
    const StripClip& clip = set.clips.front();
    const Motion root = parent_motion(set, clip);
    // Importers drop or simplify the triangles of a mesh that is hidden or wound in at its base.
    if (set.rod) {
        return posed_mesh(strip_mesh,
                          frames_at(set, clip, root, strip_mesh.places, set.rod->rest_time)[0]);
    }
    const double time = std::max(clip.strips.front().shown.from, 0.0);
    Transform joint = to_joint(frames_at(set, clip, root, std::array{0.0}, time)[0][0], 0);
    joint.scale.setConstant(clip.size / key_unit(set));
    Mesh mesh = mesh_of_lanes(strip_mesh.mesh, set.lanes);
    for (Vec3& position : mesh.positions) {
        position = narrow(to_matrix(joint) * position);
    }
    // Nothing lights it, but Bevy gives a mesh without normals new vertices and not new targets.
    mesh.normals.assign(mesh.positions.size(), joint.rotation * Vec3::UnitX());
    return mesh;
}

/// Frames that hold a tolerance go as the square root of how far a path bends.
double need_for_frames(const StripClip& clip) {
    double path = clip.size;
    for (const Strip& strip : clip.strips) {
        std::optional<Vec3> before;
        for (const double time : times_within(clip.keys, {strip.shown.from, strip.tied_until})) {
            const Vec3 head = point_in(strip.head_at(time), Vec2::UnitY());
            path += distance(before.value_or(head), head);
            before = head;
        }
    }
    return std::sqrt(path / clip.size * static_cast<double>(clip.strips.size()));
}

} // namespace

Encoded to_morph(const StripSet& set, std::size_t spans, std::size_t targets, double tolerance) {
    Encoded encoded{.mesh = set.mesh(spans)};
    check_vertex_count(static_cast<double>(targets * set.lanes * encoded.mesh.offsets.size()));
    Baked& baked = encoded.baked;
    baked = {Playback::morph, base_mesh(set, encoded.mesh)};
    const std::vector<double> needs = mapped(set.clips, [&](const StripClip& clip) {
        return set.rod ? clip.keys.back() + 0.1 : need_for_frames(clip);
    });
    for (std::size_t index = 0; index < set.clips.size(); ++index) {
        const StripClip& clip = set.clips[index];
        const double share = needs[index] / sum_of(std::span(needs).subspan(index));
        within(fmt::format("clip '{}'", clip.clip->name), [&] {
            const auto left = static_cast<double>(targets - baked.targets.size());
            add_animation(baked, set, encoded.mesh, clip, static_cast<std::size_t>(left * share),
                          tolerance);
        });
        encoded.errors.push_back(
            measure_strips(set, encoded.mesh, baked, baked.animations.back(), clip));
    }
    return encoded;
}

} // namespace trailbake
