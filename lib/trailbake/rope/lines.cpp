#include "trailbake/rope/lines.h"

#include "trailbake/core/fail.h"
#include "trailbake/rope/noise.h"
#include "trailbake/rope/points.h"
#include "trailbake/rope/sources.h"

namespace trailbake::rope {
namespace {

std::optional<Vec3> facing_of(const RopeOptions& options, std::optional<RopePlane> plane) {
    return options.facing || !plane ? options.facing : normal_of(*plane);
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

CentreLines lines_from_points(const RopeOptions& options) {
    const Path* file = std::get_if<Path>(&*options.points);
    PointFrames points =
        file != nullptr ? read_points_file(*file) : std::get<PointFrames>(*options.points);
    const std::optional<RopePlane> plane =
        points.flat ? options.plane.value_or(RopePlane::xy) : options.plane;
    if (plane) {
        lay_in_plane(points, *plane);
    }

    Strand strand = within(file != nullptr ? to_text(*file) : "--points",
                           [&] { return points_strand(std::move(points), options); });
    strand.name = file != nullptr ? to_text(file->stem()) : "rope";
    return {{std::move(strand)}, facing_of(options, plane)};
}

CentreLines lines_from_clips(const RopeRequest& request, std::span<const Clip> clips) {
    const RopeOptions& options = request.options;
    CentreLines lines{.facing = facing_of(options, options.plane)};
    if (options.chain.empty()) {
        lines.rest_length = options.hang.length;
    }
    for (Clip clip : clips) {
        // The first frame of a rope that settles before the clip needs none of the clip's time.
        if (request.playback.form == Playback::still && !clip.loop) {
            clip.duration = 0;
        }
        Strand strand = options.chain.empty()
                            ? hung_strand(request.rig, clip, request.rigging, options)
                            : chain_strand(request.rig, clip, request.rigging, options);
        if (options.plane) {
            strand = changed(std::move(strand), [&options](Pose pose, double) {
                for (Vec3& point : pose.points) {
                    point = flattened(point, options.plane);
                }
                return pose;
            });
        }
        lines.strands.push_back(std::move(strand));
    }
    return lines;
}

/// Settles which way the rope faces, at every time.
Strand faced(Strand strand, const std::optional<Vec3>& facing, const RopeOptions& options) {
    if (!facing) {
        return options.chain.empty() ? steadied(std::move(strand)) : strand;
    }
    return changed(std::move(strand), [normal = facing->normalized()](Pose pose, double) {
        pose.normal = normal;
        return pose;
    });
}

/// The strand in the space of its keys, though still in metres. Gravity has acted in the world.
Strand in_key_space(Strand strand, const RopeRequest& request, const Clip& clip,
                    const CentreLines& lines) {
    const int node = request.playback.embed ? lines.parent : request.space;
    if (node == no_node) {
        return strand;
    }
    const Motion space = make_motion(request.rig, clip, {node});
    if (!request.playback.embed) {
        return seen_from(std::move(strand), space, rest_scale(request.rig, node));
    }
    const Vec3 unit = Vec3::Constant(lines.unit);
    strand.placement = [at = space.at, unit](double time) -> Affine {
        return at(time)[0].scale(unit.cwiseInverse());
    };
    return seen_from(std::move(strand), space, unit);
}

void add_noise(CentreLines& lines, const RopeRequest& request) {
    const Pose smooth = bind_pose(lines.strands[0]);
    for (Strand& strand : lines.strands) {
        strand = with_noise(std::move(strand), smooth, request.options, request.smooth,
                            lines.facing.has_value());
    }
    if (lines.rest_length) {
        *lines.rest_length *= arc_lengths(bind_pose(lines.strands[0]).points).back() /
                              arc_lengths(smooth.points).back();
    }
}

} // namespace

Pose bind_pose(const Strand& strand) {
    Pose bind = strand.at(0);
    double enough = 2 * arc_lengths(bind.points).back();
    for (const double time : strand.corners) {
        Pose pose = strand.at(time);
        const double length = arc_lengths(pose.points).back();
        if (length > enough) {
            bind = std::move(pose);
            enough = length;
        }
    }
    return bind;
}

CentreLines make_centre_lines(const RopeRequest& request, std::span<const Clip> given_clips) {
    const RopeOptions& options = request.options;
    std::vector<Clip> clips(given_clips.begin(), given_clips.end());
    if (clips.empty() || request.playback.form == Playback::still) {
        clips.resize(1, rest_clip("rope"));
    }
    CentreLines lines =
        options.points ? lines_from_points(options) : lines_from_clips(request, clips);
    for (Strand& strand : lines.strands) {
        strand = faced(std::move(strand), lines.facing, options);
    }
    if (options.noise.amplitude > 0) {
        add_noise(lines, request);
    }
    lines.parent = request.playback.embed ? request.rigging.holder : no_node;
    lines.unit = lines.parent == no_node ? 1 : rest_scale(request.rig, lines.parent).maxCoeff();
    for (std::size_t index = 0; index < lines.strands.size(); ++index) {
        lines.strands[index] =
            in_key_space(std::move(lines.strands[index]), request, clips[index], lines);
    }
    return lines;
}

} // namespace trailbake::rope
