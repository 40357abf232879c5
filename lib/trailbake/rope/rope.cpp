#include "trailbake/rope/rope.h"

#include "trailbake/core/fail.h"
#include "trailbake/rope/flipbook.h"
#include "trailbake/rope/lines.h"
#include "trailbake/rope/look.h"
#include "trailbake/rope/skin.h"
#include "trailbake/rope/still.h"

namespace trailbake {
namespace rope {
namespace {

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
    baked.culling = baked.targets.empty() ? baked.bounds
                                          : Box(own_bounds.min() / unit, own_bounds.max() / unit);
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
        if (hang.to && stretch.distance > noticeable) {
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

Rope build_rope(const RopeRequest& request, const Shape& shape, const CentreLines& lines) {
    const Strand& strand = lines.strands[0];
    if (strand.duration == 0 &&
        request.playback.form.value_or(Playback::still) != Playback::still) {
        fail("--playback: this rope does not move, so it can only be static");
    }
    const bool still = strand.duration == 0 || request.playback.form == Playback::still;
    StillRope first = still_rope(still ? strand.at(0) : bind_pose(strand), shape);
    Rope rope{.outline = first.outline,
              .length = first.length,
              .rest_length = lines.rest_length.value_or(first.length)};
    for (std::vector<Vec3>* line :
         {&rope.outline.centre, &rope.outline.left, &rope.outline.right}) {
        *line = transformed(strand.placement(0), {*line}).points;
    }
    if (still) {
        add_still(rope, request, shape, std::move(first), strand, lines.unit);
    } else {
        add_moving(rope, request, shape, lines.strands, lines.unit);
    }
    return rope;
}

} // namespace
} // namespace rope

Rope bake_rope(const RopeRequest& request, std::span<const Clip> clips) {
    const RopeOptions& options = request.options;
    const Look look = rope::make_look(options);
    const rope::CentreLines lines = rope::make_centre_lines(request, clips);
    rope::Shape shape{options, request.smooth, lines.facing.has_value(), look.texture_aspect};
    if (options.noise.amplitude > 0) {
        shape.smooth.spline = SplineKind::none; // The jags already lie along the spline.
    }

    Rope result = rope::build_rope(request, shape, lines);
    for (std::size_t index = 0; index < result.reports.size() && !clips.empty(); ++index) {
        result.reports[index].clip = &clips[index];
    }
    rope::note_stretch(result, options.hang);
    result.baked.parent = lines.parent;
    result.baked.material = look.material;
    if (options.unlit) {
        rope::drop_lighting(result.baked);
    }
    return result;
}

} // namespace trailbake
