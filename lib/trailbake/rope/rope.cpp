#include "trailbake/rope/rope.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/playback/morph.h"
#include "trailbake/rope/cost.h"
#include "trailbake/rope/mesh/material.h"
#include "trailbake/rope/mesh/rows.h"
#include "trailbake/rope/mesh/still.h"
#include "trailbake/rope/moving.h"

namespace trailbake {
namespace rope {
namespace {

void add_moving(Rope& rope, const RopeRequest& request, Shape shape, const CentreLines& lines) {
    if (shape.options.join != RopeJoin::miter) {
        fail("--join needs --playback static: a moving rope keeps the same vertices at all times");
    }
    // Rows and joints are far apart on a thin rope, and must not twist much from one to the next.
    constexpr double twists = 2;
    shape.twist_length = rope.length / twists;
    const double size = std::max(rope.rest_length, rope.length);
    Encoded encoded = bake_moving(request, shape, lines, size);
    rope.tile_length = tile_length(shape, make_ruler(shape, lines.bind, 0).alongs.back());
    Baked& baked = rope.baked = std::move(encoded.baked);
    // Rails do not reach around a tube, a link or a round cap.
    const RopeOptions& options = shape.options;
    const double margin = !options.link.empty()
                              ? bounds_of(shape.pieces.link.positions).sizes().maxCoeff() / 2
                          : options.cap == RopeCap::round || options.profile == RopeProfile::tube
                              ? largest_radius(options)
                              : 0;
    for (std::size_t index = 0; index < encoded.errors.size(); ++index) {
        StripErrors& errors = encoded.errors[index];
        errors.stretch.distance *= size / rope.rest_length;
        rope.reports.push_back({.duration = baked.animations[index].duration, .errors = errors});
        baked.bounds.extend(
            Box(errors.bounds.min().array() - margin, errors.bounds.max().array() + margin));
    }
    const int space = request.playback.embed ? request.space : no_node;
    baked.culling = baked.targets.empty()
                        ? baked.bounds.transformed(space_at_rest(request.rig, space))
                        : morph_bounds(baked);
}

void add_still(Rope& rope, const RopeRequest& request, const Shape& shape, StillRope still,
               const CentreLines& lines) {
    const Strand& strand = lines.strands[0];
    const PlaybackOptions& playback = request.playback;
    const std::array<std::pair<const char*, bool>, 6> for_motion{
        {{"--rate", request.smooth.rate.has_value()},
         {"--joints", playback.joints.has_value()},
         {"--max-targets", playback.max_targets.has_value()},
         {"--key-rate", playback.key_rate != KeyRate()},
         {"--window", !shape.options.windows.empty()},
         {"--noise-rate", shape.options.noise.rate.has_value()}}};
    for (const auto& option : for_motion) {
        if (option.second) {
            fail("{} has no effect on a rope that does not move", option.first);
        }
    }
    if (still.mesh.indices.empty()) {
        fail("the rope has no area that a float can hold. Check --width, and move it nearer to the "
             "origin");
    }
    rope.tile_length = tile_length(shape, still.length);
    rope.baked.bounds = bounds_of(still.mesh.positions);
    rope.baked.mesh = std::move(still.mesh);
    if (const int bone = bone_of(request); playback.embed && bone != no_node) {
        const Affine place =
            make_motion(request.rig, lines.clips[0], {bone}, request.space).at(0)[0];
        rope.baked.mesh = transformed(inverse_at(place, 0), std::move(rope.baked.mesh));
    }
    const double rest = strand.rest_length ? value_at(*strand.rest_length, 0) : rope.length;
    rope.reports.push_back(
        {.errors = {.edge = {still.error}, .stretch = {std::abs(rope.length / rest - 1)}}});
}

Rope build_rope(const RopeRequest& request, const Shape& shape, const CentreLines& lines) {
    const Strand& strand = lines.strands[0];
    const bool moves = std::ranges::any_of(lines.strands, &Strand::duration);
    if (!moves && request.playback.form.value_or(Playback::still) != Playback::still) {
        fail("--playback: this rope does not move, so it can only be static");
    }
    const bool still = !moves || request.playback.form == Playback::still;
    // Timed points may grow from nothing, and then have no first frame to describe.
    StillRope first = still_rope(still || strand.rest_length ? strand.at(0) : lines.bind, shape,
                                 still ? request.playback.max_triangles : std::nullopt);
    Rope rope{.outline = first.outline,
              .length = first.length,
              .rest_length =
                  strand.rest_length ? largest_value(*strand.rest_length) : first.length};
    if (still) {
        add_still(rope, request, shape, std::move(first), lines);
    } else {
        add_moving(rope, request, shape, lines);
    }
    return rope;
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
} // namespace rope

Rope bake_rope(const RopeRequest& request, std::span<const Clip> clips) {
    rope::check_cost(request, clips);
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
    shape.faces = lines.faces;
    if (options.noise.amplitude > 0) {
        shape.smooth.spline = SplineKind::none; // The jags already lie along the spline.
    }

    Rope result = rope::build_rope(request, shape, lines);
    for (std::size_t index = 0; index < result.reports.size() && !clips.empty(); ++index) {
        result.reports[index].clip = &clips[index];
    }
    rope::note_strains(lines.strands);
    Baked& baked = result.baked;
    baked.parent = request.playback.embed ? rope::bone_of(request) : no_node;
    baked.material = material;
    if (const auto& region = material.region) {
        for (Vec2& uv : baked.mesh.uvs) {
            uv = region->front() +
                 uv.unaryExpr(&saturate).cwiseProduct(region->back() - region->front());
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
