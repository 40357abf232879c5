#include "trailbake/rope/rope.h"

#include "trailbake/core/error.h"
#include "trailbake/playback/bounds.h"
#include "trailbake/rope/flipbook.h"
#include "trailbake/rope/look.h"
#include "trailbake/rope/noise.h"
#include "trailbake/rope/skin.h"
#include "trailbake/rope/sources.h"
#include "trailbake/rope/still.h"

namespace trailbake {
namespace rope {
namespace {

/// The centre line in every clip, before it has a shape.
struct CentreLines {
    std::vector<Strand> strands;
    std::optional<RopePlane> plane;
};

Vec3 normal_of(RopePlane plane) {
    return plane == RopePlane::xy   ? Vec3::UnitZ()
           : plane == RopePlane::xz ? Vec3::UnitY()
                                    : Vec3::UnitX();
}

/// Puts 2D points on the plane's two axes, and presses 3D points flat.
void lay_in_plane(PointFrames& points, RopePlane plane) {
    for (std::vector<Vec3>& frame : points.frames) {
        for (Vec3& point : frame) {
            if (points.flat && plane != RopePlane::xy) {
                point = plane == RopePlane::xz ? Vec3(point.x(), 0, point.y())
                                               : Vec3(0, point.x(), point.y());
            }
            point -= point.cwiseProduct(normal_of(plane));
        }
    }
}

CentreLines lines_from_points(const RopeOptions& options) {
    PointFrames points = read_points(options.points);
    const std::optional<RopePlane> plane =
        points.flat ? options.plane.value_or(RopePlane::xy) : options.plane;
    if (plane) {
        lay_in_plane(points, *plane);
    }
    const bool typed = is_inline_points(options.points);
    Strand strand = within(typed ? "--points" : options.points,
                           [&] { return points_strand(std::move(points), options); });
    strand.name = typed ? "rope" : to_text(to_path(options.points).stem());
    return {{std::move(strand)}, plane};
}

CentreLines lines_from_clips(const RopeRequest& request, std::span<const Clip> clips) {
    const RopeOptions& options = request.options;
    CentreLines lines{.plane = options.plane};
    for (Clip clip : clips) {
        // The first frame of a rope that settles before the clip needs none of the clip's time.
        if (request.playback.form == Playback::still && !clip.loop) {
            clip.duration = 0;
        }
        Strand strand = options.chain.empty() ? hung_strand(request.rig, clip, options)
                                              : chain_strand(request.rig, clip, options);
        if (options.plane) {
            strand = changed(std::move(strand), [normal = normal_of(*options.plane)](Pose pose,
                                                                                     double) {
                return transformed(to_matrix({.scale = Vec3::Ones() - normal}), std::move(pose));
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

/// Metres for one unit of the space that an embedded rope is keyed in.
double unit_of(const Rig& rig, int node) {
    return node == no_node ? 1 : rest_scale(rig, node).maxCoeff();
}

/// The strand in the space of its keys, though still in metres. Gravity has acted in the world.
Strand in_key_space(Strand strand, const RopeRequest& request, const Clip& clip, int parent) {
    const int node = request.playback.embed ? parent : request.space;
    if (node == no_node) {
        return strand;
    }
    const Motion space = make_motion(request.rig, clip, {node});
    if (!request.playback.embed) {
        return seen_from(std::move(strand), space, rest_scale(request.rig, node));
    }
    const Vec3 unit = Vec3::Constant(unit_of(request.rig, node));
    strand.placement = [at = space.at, unit](double time) -> Affine {
        return at(time)[0].scale(unit.cwiseInverse());
    };
    return seen_from(std::move(strand), space, unit);
}

/// Takes an embedded rope from metres to its parent's own units.
void rescale(Baked& baked, double factor) {
    const auto scaled = [&](const Vec3& vector) -> Vec3 {
        return (vector * factor).unaryExpr([](double value) -> double { return narrow(value); });
    };
    const auto rescale_key = [&](Transform& key) {
        key = {scaled(key.translation), key.rotation, scaled(key.scale)};
    };
    for (Joint& joint : baked.joints) {
        rescale_key(joint.rest);
    }
    for (Animation& animation : baked.animations) {
        std::for_each(animation.keys.begin(), animation.keys.end(), rescale_key);
    }
    for (MorphTarget& target : baked.targets) {
        std::transform(target.positions.begin(), target.positions.end(), target.positions.begin(),
                       scaled);
    }
    if (baked.playback != Playback::skinned) {
        std::transform(baked.mesh.positions.begin(), baked.mesh.positions.end(),
                       baked.mesh.positions.begin(), scaled);
    }
}

/// The first frame, unless the rope grows from much less: a mesh needs area in its bind pose.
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

void add_moving(Rope& rope, const RopeRequest& request, const Shape& shape,
                std::span<const Strand> strands, double unit) {
    if (request.options.join != RopeJoin::miter) {
        fail("--join needs --playback static: a moving rope keeps the same vertices at all times");
    }
    const PlaybackOptions& playback = request.playback;
    const Pose bind = bind_pose(strands[0]);
    const Rows rows = make_rows(shape, bind, strands);
    rope.tile_length = tile_length(shape, rows.alongs.back());
    Baked& baked = rope.baked;
    // One of the joints that were asked for holds the bounds.
    baked = playback.form.value_or(request.moving_form) == Playback::morph
                ? morph_rope(rows, strands, playback)
                : skin_rope(rows, bind, strands,
                            playback.joints ? std::optional(*playback.joints - 1) : std::nullopt);
    Box own_bounds;
    for (std::size_t index = 0; index < strands.size(); ++index) {
        const Measurement found =
            measure_rope(baked, baked.animations[index], rows, strands[index], rope.rest_length);
        rope.reports.push_back({.duration = strands[index].duration, .errors = found.errors});
        baked.bounds.extend(found.bounds);
        own_bounds.extend(found.own_bounds);
    }
    rescale(baked, 1 / unit);
    add_bounds_triangle(baked, baked.targets.empty()
                                   ? baked.bounds
                                   : Box(own_bounds.min() / unit, own_bounds.max() / unit));
}

void add_still(Rope& rope, const RopeRequest& request, const Shape& shape, StillRope still,
               const Strand& strand, double unit) {
    if (request.playback.joints || request.playback.max_targets || request.smooth.rate) {
        fail("{} has no effect on a rope that does not move", request.smooth.rate ? "--rate"
                                                              : request.playback.joints
                                                                  ? "--joints"
                                                                  : "--max-targets");
    }
    if (still.mesh.indices.empty()) {
        fail("the rope has no area that a float can hold. Check --width, and move it nearer to the "
             "origin");
    }
    rope.tile_length = tile_length(shape, still.length);
    rope.baked.mesh = std::move(still.mesh);
    rope.baked.bounds =
        bounds_of(transformed(strand.placement(0), {rope.baked.mesh.positions}).points);
    rope.reports.push_back({.errors = {.vertex = {still.error},
                                       .length = {std::abs(rope.length / rope.rest_length - 1)}}});
    if (unit != 1) {
        rescale(rope.baked, 1 / unit);
    }
}

void note_stretch(Rope& rope, const HangOptions& hang) {
    // Less than this is the solver's own doing, and cannot be seen.
    constexpr double noticeable = 0.02;
    for (const RopeReport& report : rope.reports) {
        const Measured& stretch = report.errors.length;
        if (!hang.to.empty() && stretch.distance > noticeable) {
            rope.notes.push_back(fmt::format(
                "{}the ends are farther apart than --length {:g}, and stretch the rope by {:.1f}%",
                report.clip && report.duration > 0
                    ? fmt::format("{} at {:.2f} s: ", report.clip->name, stretch.time)
                    : "",
                hang.length, 100 * stretch.distance));
        }
    }
}

void drop_lighting(Baked& baked) {
    baked.mesh.normals.clear();
    baked.mesh.tangents.clear();
    for (MorphTarget& target : baked.targets) {
        target.normals.clear();
    }
}

/// Makes the strands final: facing one way, jagged, and in the space of their keys.
Shape shape_strands(CentreLines& lines, const RopeRequest& request, std::span<const Clip> clips,
                    int parent) {
    const RopeOptions& options = request.options;
    const std::optional<Vec3> facing =
        options.facing || !lines.plane ? options.facing : normal_of(*lines.plane);
    Shape shape{options, request.smooth, facing.has_value()};
    const Pose smooth_bind = bind_pose(lines.strands[0]);
    for (std::size_t index = 0; index < lines.strands.size(); ++index) {
        Strand strand = faced(std::move(lines.strands[index]), facing, options);
        if (options.noise.amplitude > 0) {
            strand =
                with_noise(std::move(strand), smooth_bind, options, request.smooth, shape.faces);
            shape.smooth.spline = SplineKind::none;
        }
        lines.strands[index] = in_key_space(std::move(strand), request, clips[index], parent);
    }
    return shape;
}

Rope build_rope(const RopeRequest& request, const Shape& shape, std::span<const Strand> strands,
                double unit) {
    const Strand& strand = strands[0];
    if (strand.duration == 0 &&
        request.playback.form.value_or(Playback::still) != Playback::still) {
        fail("--playback: this rope does not move, so it can only be static");
    }
    const bool still = strand.duration == 0 || request.playback.form == Playback::still;
    StillRope first = still_rope(still ? strand.at(0) : bind_pose(strand), shape);
    const bool has_length = !shape.options.hang.from.empty() && shape.options.noise.amplitude == 0;
    Rope rope{.outline = first.outline,
              .length = first.length,
              .rest_length = has_length ? shape.options.hang.length : first.length};
    for (std::vector<Vec3>* line :
         {&rope.outline.centre, &rope.outline.left, &rope.outline.right}) {
        *line = transformed(strand.placement(0), {*line}).points;
    }
    if (still) {
        add_still(rope, request, shape, std::move(first), strand, unit);
    } else {
        add_moving(rope, request, shape, strands, unit);
    }
    return rope;
}

} // namespace
} // namespace rope

Rope bake_rope(const RopeRequest& request, std::span<const Clip> clips) {
    const RopeOptions& options = request.options;
    const rope::Look look = rope::make_look(options);
    std::vector<Clip> played(clips.begin(), clips.end());
    if (played.empty() || request.playback.form == Playback::still) {
        played.resize(1, {.name = "rope", .track = [](int) { return std::optional<Track>(); }});
    }
    rope::CentreLines lines = options.points.empty() ? rope::lines_from_clips(request, played)
                                                     : rope::lines_from_points(options);
    const int parent = request.playback.embed ? rope::holding_node(request.rig, options) : no_node;
    rope::Shape shape = rope::shape_strands(lines, request, played, parent);
    shape.texture_aspect = look.texture_aspect;

    Rope result =
        rope::build_rope(request, shape, lines.strands, rope::unit_of(request.rig, parent));
    for (std::size_t index = 0; index < result.reports.size() && !clips.empty(); ++index) {
        result.reports[index].clip = &clips[index];
    }
    rope::note_stretch(result, options.hang);
    result.baked.parent = parent;
    result.baked.material = look.material;
    if (options.unlit) {
        rope::drop_lighting(result.baked);
    }
    return result;
}

} // namespace trailbake
