#include "trailbake/rope/line/lines.h"

#include "trailbake/core/context.h"
#include "trailbake/import/scene.h"
#include "trailbake/rope/line/points.h"

namespace trailbake::rope {
namespace {

/// Metres. Points this near are one point: a chord between them would have no sound direction.
constexpr double coincident = 1e-6;

/// The indices of the points that differ, in some frame, from the one before them.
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

/// Through the origins of the bones. The rope turns with the first of them.
Strand chain_strand(const Hanging& hanging) {
    const Rigging& rigging = hanging.rigging;
    const std::vector<Affine> at_rest = make_motion(hanging.rig, rest_clip(), rigging.bones).at(0);
    const std::vector<Vec3> rest = chain_points(at_rest, rigging);
    const std::vector<std::size_t> kept =
        within("--chain", [&] { return distinct_points({rest}, hanging.options.closed); });
    // The last of the bones that share the first point is the one that aims the first link.
    const std::size_t lead = kept[1] - 1;
    const Vec3 normal = at_rest[lead].linear().inverse() *
                        perpendicular((rest[kept[1]] - rest[0]).normalized(), plane_normal(rest));

    const Motion motion = make_motion(hanging.rig, hanging.clip, rigging.bones);
    return {.name = hanging.clip.name,
            .duration = motion.duration,
            .corners = motion.corners,
            .steps = motion.steps,
            .at = [at = motion.at, rigging, kept, lead, normal](double time) {
                const std::vector<Affine> pose = at(time);
                return Pose{picked(chain_points(pose, rigging), kept),
                            unit_or(pose[lead].linear() * normal, Vec3::UnitZ())};
            }};
}

/// Turns the points' own widths into a width and a width curve.
void take_widths(RopeOptions& options, const Pose& pose, const std::vector<double>& widths,
                 const SmoothOptions& smooth) {
    if (options.width != RopeOptions().width || options.width_curve != constant_curve(1)) {
        fail("--width and --width-curve have no effect on points that have widths. Leave them out");
    }
    options.width = std::ranges::max(widths);
    if (options.width == 0) {
        fail("every width is 0, so nothing would show");
    }
    const Shape shape{options, smooth};
    const Spline spline = spline_through(pose, shape);
    const Polyline path = divide_path(spline, shape);
    Curve curve;
    for (std::size_t point = 0; point <= spline.spans.size(); ++point) {
        const KeyPosition place = locate(path.parameters, static_cast<double>(point));
        const double share = value_at(path.alongs, place) / path.alongs.back();
        if (curve.keys.empty() || share > curve.keys.back()) {
            curve.keys.push_back(share);
            curve.values.push_back(widths[point % widths.size()] / options.width);
        }
    }
    options.width_curve = std::move(curve);
}

/// From the user's units to metres. 2D points go on the plane's axes, and 3D ones are flattened.
void lay_in_world(PointFrames& points, const RopeOptions& options) {
    const Affine from_pixels = to_pixels().inverse();
    for (std::vector<Vec3>& frame : points.frames) {
        for (Vec3& point : frame) {
            if (options.in_pixels) {
                point = from_pixels * point;
            }
            if (points.flat && options.plane != RopePlane::xy) {
                point = options.plane == RopePlane::xz ? Vec3(point.x(), 0, point.y())
                                                       : Vec3(0, point.x(), point.y());
            }
            point = flattened(point, options.plane);
        }
    }
}

/// Frames are joined by straight lines, and the first and the last hold.
Strand read_points(RopeOptions& options, const SmoothOptions& smooth) {
    const Path* file = std::get_if<Path>(&*options.points);
    const double units = options.in_pixels ? pixels_in_metre : 1;
    PointFrames points = file != nullptr
                             ? read_points_file(*file, smooth.tolerance * units, options.in_pixels)
                             : std::get<PointFrames>(*options.points);
    if (const std::vector<Vec3>& line = points.frames[0]; file != nullptr && is_drawing(*file)) {
        const bool has_ends = !options.end.empty() || options.cap;
        options.closed =
            options.closed || (line.size() > 3 && line.front() == line.back() && !has_ends);
    }
    for (double& width : points.widths) {
        width /= units;
    }
    if (points.flat) {
        options.plane = options.plane.value_or(RopePlane::xy);
    }
    lay_in_world(points, options);
    const auto keys = std::make_shared<PoseKeys>();
    within(file != nullptr ? to_text(*file) : "--points", [&] {
        const std::vector<std::size_t> kept = distinct_points(points.frames, options.closed);
        for (std::size_t frame = 0; frame < points.frames.size(); ++frame) {
            keys->push_back({points.times[frame], {picked(points.frames[frame], kept)}});
        }
        if (!points.widths.empty()) {
            take_widths(options, keys->front().value, picked(points.widths, kept), smooth);
        }
    });
    return {.name = file != nullptr ? to_text(split_id(*file).first.stem()) : "rope",
            .duration = keys->size() > 1 ? points.times.back() : 0,
            .corners = std::move(points.times),
            .at = [keys](double time) { return value_at(*keys, time); }};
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
            std::max(clip.duration, window.to + 2 / request.frame_rate(clip.frame_rate));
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

/// Points stay in the output's space, as they were given, and take their time from the clip. Any
/// other strand is in world space.
Strand strand_in_clip(const Hanging& hanging, const std::optional<Strand>& points) {
    if (!points) {
        return hanging.options.chain.empty() ? hung_strand(hanging) : chain_strand(hanging);
    }
    Strand strand = *points;
    strand.name = hanging.clip.name;
    strand.duration = strand.duration > 0 || acts(hanging.options) ? hanging.clip.duration : 0;
    if (hanging.clip.loop) {
        strand.ending.cycle = Affine::Identity();
    }
    return strand;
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
        merge_times(strand.corners, size.keys);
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
void move_to_output_space(Strand& strand, const RopeRequest& request, const Clip& clip) {
    if (request.playback.embed) {
        const Affine to_space = space_at_rest(request.rig, request.space).inverse();
        edit_poses(strand, [to_space](Pose& pose, double) {
            pose = transformed(to_space, std::move(pose));
        });
        return;
    }
    const Motion space = make_motion(request.rig, clip, {request.space});
    const Vec3 scale = rest_scale(request.rig, request.space);
    merge_times(strand.corners, space.corners);
    merge_times(strand.steps, space.steps);
    edit_poses(strand, [at = space.at, scale](Pose& pose, double time) {
        pose = transformed(inverse_at(at(time)[0], time).prescale(scale), std::move(pose));
    });
}

} // namespace

CentreLines make_centre_lines(const RopeRequest& request, RopeOptions& options,
                              const Pieces& pieces, std::span<const Clip> clips) {
    const PlaybackOptions& playback = request.playback;
    const std::optional<Strand> points =
        options.points ? std::optional(read_points(options, request.smooth)) : std::nullopt;
    if (points && points->duration == 0 && !clips.empty() && !acts(options) && !playback.embed) {
        fail("the input has no effect on points that do not move. Leave it out, or add --embed");
    }
    CentreLines lines{.clips = {clips.begin(), clips.end()}};
    if (clips.empty()) {
        lines.clips = {own_clip(request, points)};
    } else if (playback.form == Playback::still) {
        lines.clips = {clips.front()};
    }
    check_cost(request, lines.clips);
    std::ranges::transform(lines.clips, lines.clips.begin(), with_some_size);
    const std::size_t count = lines.clips.size();
    // The first frame of a rope that settles before the clip needs none of the clip's time.
    if (playback.form == Playback::still && !lines.clips[0].loop) {
        lines.clips[0].duration = 0;
    }
    const std::vector<Ending> endings =
        options.hang.from ? plan_endings(request, lines.clips) : std::vector<Ending>(count);
    const std::vector<int> bones =
        request.bone() == no_node ? std::vector<int>() : std::vector{request.bone()};
    lines.strands.resize(count);
    in_parallel(count, [&](std::size_t index) {
        const Clip& clip = lines.clips[index];
        const Rigging& rigging = request.rigging_in(index);
        Strand& strand = lines.strands[index];
        strand = strand_in_clip(
            {request.rig, clip, rigging, options, pieces, request.held(), endings[index]}, points);
        strand.frame_rate = request.frame_rate(clip.frame_rate);
        set_size(strand, rigging.windows, make_motion(request.rig, clip, bones, request.space));
        set_facing(strand, options);
        if (request.space != no_node && !points) {
            move_to_output_space(strand, request, clip);
        }
    });
    lines.bind = bind_pose(lines.strands[0]);
    if (options.noise.amplitude > 0) {
        add_noise(lines, request, options);
    }
    return lines;
}

} // namespace trailbake::rope
