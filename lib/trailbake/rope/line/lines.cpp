#include "trailbake/rope/line/lines.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/import/scene.h"
#include "trailbake/rope/line/points.h"

namespace trailbake::rope {
namespace {

/// Metres. Points this near are one point: a chord between them would have no sound direction.
constexpr double coincident = 1e-6;

/// The points that differ, in some frame, from the one before them.
std::vector<std::size_t> distinct_points(const std::vector<std::vector<Vec3>>& frames,
                                         bool closed) {
    const auto differ = [&](std::size_t first, std::size_t second) {
        return std::ranges::any_of(frames, [&](const std::vector<Vec3>& points) {
            return distance(points[first], points[second]) > coincident;
        });
    };
    std::vector<std::size_t> kept;
    for (std::size_t index = 0; index < frames[0].size(); ++index) {
        if (index == 0 || differ(kept.back(), index)) {
            kept.push_back(index);
        }
    }
    if (closed && kept.size() > 1 && !differ(kept.front(), kept.back())) {
        kept.pop_back();
    }
    if (kept.size() < (closed ? 3U : 2U)) {
        fail("a {}rope needs at least {} different points, and there {} {}",
             closed ? "--closed " : "", closed ? 3 : 2, kept.size() == 1 ? "is only" : "are",
             kept.size());
    }
    return kept;
}

template <class Item>
std::vector<Item> picked(const std::vector<Item>& points, const std::vector<std::size_t>& indices) {
    return mapped(indices, [&](std::size_t index) { return points[index]; });
}

/// The origins of the bones, and the point past the last.
std::vector<Vec3> chain_points(const std::vector<Affine>& bones, const Rigging& rigging) {
    std::vector<Vec3> points =
        mapped(bones, [](const Affine& bone) -> Vec3 { return bone.translation(); });
    if (rigging.to) {
        points.emplace_back(bones.back() * rigging.to->point);
    }
    return points;
}

/// Leaves out each point, and its width, that always coincides with the one before it.
PointFrames without_repeats(PointFrames points, bool closed) {
    const std::vector<std::size_t> kept = distinct_points(points.frames, closed);
    for (std::vector<Vec3>& frame : points.frames) {
        frame = picked(frame, kept);
    }
    if (!points.widths.empty()) {
        points.widths = picked(points.widths, kept);
    }
    return points;
}

/// Frames are joined by straight lines, and the first and the last hold.
Strand points_strand(PointFrames points) {
    const auto keys = std::make_shared<PoseKeys>();
    for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
        keys->push_back({points.times[frame], {std::move(points.frames[frame])}});
    }
    return {.duration = keys->size() > 1 ? points.times.back() : 0,
            .corners = std::move(points.times),
            .at = [keys](double time) { return value_at(*keys, time); }};
}

/// Through the origins of the bones. The rope turns with the first of them.
Strand chain_strand(const Rig& rig, const Clip& clip, const Rigging& rigging,
                    const RopeOptions& options) {
    const std::vector<Affine> at_rest = make_motion(rig, rest_clip(), rigging.bones).at(0);
    const std::vector<Vec3> rest = chain_points(at_rest, rigging);
    const std::vector<std::size_t> kept =
        within("--chain", [&] { return distinct_points({rest}, options.closed); });
    // The last of the bones that share the first point is the one that aims the first link.
    const std::size_t lead = kept[1] - 1;
    const Vec3 normal = at_rest[lead].linear().inverse() *
                        perpendicular((rest[kept[1]] - rest[0]).normalized(), plane_normal(rest));

    const Motion motion = make_motion(rig, clip, rigging.bones);
    return {.name = clip.name,
            .duration = motion.duration,
            .corners = motion.corners,
            .steps = motion.steps,
            .at = [at = motion.at, rigging, kept, lead, normal](double time) {
                const std::vector<Affine> pose = at(time);
                return Pose{picked(chain_points(pose, rigging), kept),
                            unit_or(pose[lead].linear() * normal, Vec3::UnitZ())};
            }};
}

/// Puts 2D points on the plane's two axes, and presses 3D points flat.
void lay_in_plane(PointFrames& points, RopePlane plane) {
    for (std::vector<Vec3>& frame : points.frames) {
        for (Vec3& point : frame) {
            if (points.flat && plane != RopePlane::xy) {
                point = plane == RopePlane::xz ? Vec3(point.x(), 0, point.y())
                                               : Vec3(0, point.x(), point.y());
            }
            point = flattened(point, plane);
        }
    }
}

/// Turns the points' own widths into a width and a width curve.
void take_widths(RopeOptions& options, const PointFrames& points, const SmoothOptions& smooth) {
    if (options.width != RopeOptions().width || options.width_curve != constant_curve(1)) {
        fail("--width and --width-curve have no effect on points that have widths. Leave them out");
    }
    options.width = std::ranges::max(points.widths);
    if (options.width == 0) {
        fail("every width is 0, so nothing would show");
    }
    const Shape shape{options, smooth};
    const Spline spline = spline_through({points.frames[0]}, shape);
    const Polyline path = divide_path(spline, shape);
    Curve curve;
    for (std::size_t point = 0; point <= spline.spans.size(); ++point) {
        const KeyPosition place = locate(path.parameters, static_cast<double>(point));
        const double share = value_at(path.alongs, place) / path.alongs.back();
        if (curve.keys.empty() || share > curve.keys.back()) {
            curve.keys.push_back(share);
            curve.values.push_back(points.widths[point % points.widths.size()] / options.width);
        }
    }
    options.width_curve = std::move(curve);
}

Strand read_points(RopeOptions& options, const SmoothOptions& smooth) {
    const Path* file = std::get_if<Path>(&*options.points);
    const double units = options.in_pixels ? pixels_in_metre : 1;
    PointFrames points = file != nullptr
                             ? read_points_file(*file, smooth.tolerance * units, options.in_pixels)
                             : std::get<PointFrames>(*options.points);
    if (const std::vector<Vec3>& line = points.frames[0]; file != nullptr && is_drawing(*file)) {
        // An --end or a --cap asks for ends.
        const bool has_ends = !options.end.empty() || options.cap != RopeOptions().cap;
        options.closed =
            options.closed || (line.size() > 3 && line.front() == line.back() && !has_ends);
    }
    for (std::vector<Vec3>& frame : points.frames) {
        frame = options.in_pixels ? trailbake::transformed(to_pixels().inverse(), frame) : frame;
    }
    for (double& width : points.widths) {
        width /= units;
    }
    if (points.flat) {
        options.plane = options.plane.value_or(RopePlane::xy);
    }
    if (options.plane) {
        lay_in_plane(points, *options.plane);
    }
    within(file != nullptr ? to_text(*file) : "--points", [&] {
        points = without_repeats(std::move(points), options.closed);
        if (!points.widths.empty()) {
            take_widths(options, points, smooth);
        }
    });
    Strand strand = points_strand(std::move(points));
    strand.name = file != nullptr ? to_text(split_id(*file).first.stem()) : "rope";
    return strand;
}

/// With no input, the rope's own clip lasts until all that it was told to do is done.
Clip own_clip(const RopeRequest& request, const std::optional<Strand>& points) {
    Clip clip = rest_clip(points ? points->name : "rope");
    if (points && points->duration > 0) {
        clip.duration = points->duration;
        clip.frame_rate = guess_frame_rate(points->corners);
        return clip;
    }
    const Curve& length = request.rigging.length;
    clip.duration = length.keys.empty() || is_constant(length) ? 0 : length.keys.back();
    for (const Span& window : request.rigging.windows) {
        clip.duration =
            std::max(clip.duration, window.to + 2 / frame_rate_of(request, clip.frame_rate));
    }
    constexpr double swinging = 4; // Seconds.
    const HangOptions& hang = request.options.hang;
    clip.duration = std::max(clip.duration, hang.release ? request.rigging.release + swinging : 0);
    // Flicker and gusts have no end, so alone they loop.
    clip.loop = request.loop || (clip.duration == 0 && !request.duration &&
                                 (request.options.noise.rate || hang.gust > 0));
    if (clip.duration == 0 && clip.loop) {
        clip.duration = hang.gust > 0 ? swinging : 1;
    }
    clip.duration = request.duration.value_or(clip.duration);
    return clip;
}

/// Whether a rope changes through a clip, though its centre line does not.
bool acts(const RopeOptions& options) {
    return !options.windows.empty() || options.noise.rate;
}

/// Points stay in the output's space, as they were given, and take their time from the clip.
Strand points_in_clip(Strand points, const Clip& clip, const RopeOptions& options) {
    points.name = clip.name;
    points.duration = points.duration > 0 || acts(options) ? clip.duration : 0;
    if (clip.loop) {
        points.ending.cycle = Affine::Identity();
    }
    return points;
}

/// In world space.
Strand rigged_strand(const Hanging& hanging) {
    const RopeOptions& options = hanging.options;
    Strand strand = options.chain.empty()
                        ? hung_strand(hanging)
                        : chain_strand(hanging.rig, hanging.clip, hanging.rigging, options);
    if (!options.plane) {
        return strand;
    }
    return changed(std::move(strand), [plane = options.plane](Pose pose, double) {
        for (Vec3& point : pose.points) {
            point = flattened(point, plane);
        }
        return pose;
    });
}

/// Settles which way the rope faces, at every time.
Strand faced(Strand strand, const RopeOptions& options) {
    if (options.facing) {
        return facing_toward(std::move(strand), options.facing->normalized());
    }
    if (!options.plane) {
        return options.chain.empty() ? steadied(std::move(strand)) : strand;
    }
    return changed(std::move(strand), [normal = normal_of(*options.plane)](Pose pose, double) {
        pose.normal = pose.facing = normal;
        return pose;
    });
}

/// The same motion, but no node has a scale of 0, which would lose the axes of all below it.
Clip with_some_size(Clip clip) {
    const auto sized = [](double part) {
        return std::abs(part) < hidden_scale ? hidden_scale : part;
    };
    return with_tracks(std::move(clip), [sized](Track track, int) {
        return with_poses(std::move(track), [sized](const Transform& pose, double) {
            return Transform{pose.translation, pose.rotation, pose.scale.unaryExpr(sized)};
        });
    });
}

/// A rope shows between the frames nearest to its windows. It also shrinks with a bone that has
/// under half of its size, as one has when its character spawns.
void set_size(Strand& strand, const std::vector<Span>& windows, const Motion& bone) {
    const double rate = strand.frame_rate;
    for (const Span& window : windows) {
        if (strand.duration > 0 && window.from >= strand.duration) {
            fail("--window {:g}:{:g} starts after '{}' ends, at {:g} s", window.from, window.to,
                 strand.name, strand.duration);
        }
    }
    Curve size{time_grid({0, strand.duration}, rate)};
    for (const double time : size.keys) {
        const std::vector<Affine> pose = bone.at(time);
        size.values.push_back(pose.empty() ? 1 : axis_lengths(pose[0]).minCoeff());
    }
    const double largest = largest_value(size);
    for (std::size_t key = 0; key < size.keys.size(); ++key) {
        const auto has_frame = [&, frame = static_cast<double>(key)](const Span& window) {
            const double first = std::round(window.from * rate);
            return frame >= first && (frame <= std::max(std::round(window.to * rate), first + 1) ||
                                      window.to >= strand.duration);
        };
        const bool shows = windows.empty() || std::ranges::any_of(windows, has_frame);
        size.values[key] =
            shows ? std::clamp(2 * size.values[key] / largest, hidden_scale, 1.0) : hidden_scale;
    }
    if (std::ranges::min(size.values) < 1) {
        add_breaks(strand, {.corners = size.keys});
        strand.size = std::move(size);
    }
}

/// The first frame that shows; or the longest, if the rope grows from much less or some of it from
/// nothing. A rope that is paid out is laid straight, at its whole length.
Pose bind_pose(const Strand& strand) {
    Pose bind = strand.at(strand.rest_length ? fullest_time(strand) : 0);
    if (strand.rest_length && !is_constant(*strand.rest_length)) {
        const double link =
            largest_value(*strand.rest_length) / static_cast<double>(bind.points.size() - 1);
        const Vec3 heading = unit_or(bind.points.back() - bind.points.front(), Vec3::UnitX());
        for (std::size_t index = 1; index < bind.points.size(); ++index) {
            bind.points[index] = bind.points[index - 1] + heading * link;
        }
        return bind;
    }
    if (strand.rest_length) {
        return bind;
    }
    const bool gathered = std::ranges::adjacent_find(bind.points) != bind.points.end();
    double enough = gathered ? 0 : 2 * arc_lengths(bind.points).back();
    for (const double time : strand.corners) {
        Pose pose = strand.at(time);
        const double length = arc_lengths(pose.points).back();
        if (length > enough &&
            (!gathered || std::ranges::adjacent_find(pose.points) == pose.points.end())) {
            bind = std::move(pose);
            enough = length;
        }
    }
    return bind;
}

/// Takes a strand from the world, where gravity has acted, to the output's space.
Strand in_output_space(Strand strand, const RopeRequest& request, const Clip& clip, int held) {
    if (request.space == no_node || request.options.points) {
        return strand;
    }
    if (held != no_node) {
        const Affine to_space = space_at_rest(request.rig, held).inverse();
        return changed(std::move(strand), [to_space](Pose pose, double) {
            return transformed(to_space, std::move(pose));
        });
    }
    return seen_from(std::move(strand), make_motion(request.rig, clip, {request.space}),
                     rest_scale(request.rig, request.space));
}

} // namespace

int bone_of(const RopeRequest& request) {
    const int holder = request.rigging.holder;
    return holder == no_node && request.playback.embed ? request.space : holder;
}

CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              const Pieces& pieces, std::span<const Clip> clips) {
    const PlaybackOptions& playback = request.playback;
    const std::optional<Strand> points =
        options.points ? std::optional(read_points(options, request.smooth)) : std::nullopt;
    if (points && points->duration == 0 && !clips.empty() && !acts(options) && !playback.embed) {
        fail("the input has no effect on points that do not move. Leave it out, or add --embed");
    }
    CentreLines lines{.clips = {clips.begin(), clips.end()},
                      .faces = options.facing || options.plane};
    if (clips.empty() || playback.form == Playback::still) {
        lines.clips.resize(1, own_clip(request, points));
        check_cost(request, lines.clips);
    }
    std::ranges::transform(lines.clips, lines.clips.begin(), with_some_size);
    const std::size_t count = lines.clips.size();
    std::vector<Rigging> riggings(request.own.begin(), request.own.end());
    riggings.resize(count, request.rigging);
    const int held = playback.embed ? request.space : no_node;
    // The first frame of a rope that settles before the clip needs none of the clip's time.
    if (playback.form == Playback::still && !lines.clips[0].loop) {
        lines.clips[0].duration = 0;
    }
    const std::vector<Ending> endings = options.hang.from
                                            ? plan_endings(request.rig, lines.clips, riggings, held)
                                            : std::vector<Ending>(count);
    std::vector<int> bones{bone_of(request)};
    std::erase(bones, no_node);
    lines.strands.resize(count);
    in_parallel(count, [&](std::size_t index) {
        const Clip& clip = lines.clips[index];
        Strand strand = points ? points_in_clip(*points, clip, options)
                               : rigged_strand({request.rig, clip, riggings[index], options, pieces,
                                                held, endings[index]});
        strand.frame_rate = frame_rate_of(request, clip.frame_rate);
        set_size(strand, riggings[index].windows,
                 make_motion(request.rig, clip, bones, request.space));
        lines.strands[index] =
            in_output_space(faced(std::move(strand), options), request, clip, held);
    });
    lines.bind = bind_pose(lines.strands[0]);
    if (options.noise.amplitude > 0) {
        add_noise(lines, request, options);
    }
    return lines;
}

} // namespace trailbake::rope
