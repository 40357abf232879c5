#include "trailbake/trail/skin.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/spline.h"
#include "trailbake/trail/frame_fit.h"
#include "trailbake/trail/strip.h"

namespace trailbake {
namespace {

constexpr double rows_per_span = 4;

/// Joints for each second of lifetime. With fewer, the spline rounds the corners of a fast path.
constexpr double useful_joint_rate = 120;
constexpr double fewest_useful_spans = 12;

/// The inverse bind matrices scale the mesh's spread by this, to hide it. See moving_strip.
constexpr double bind_flattening = 2e-5;

/// The spline is clamped, so that the first row follows the head alone. If its first points are H,
/// A and B, it is the uniform spline whose first points are 6H - 6A + B, (3A - B) / 2 and B.
Influence row_influence(const TrailSkin& skin, double age) {
    const double position =
        std::min(age * skin.spans, static_cast<double>(skin.body_joints() - 2) - 1e-9);
    const auto span = static_cast<std::size_t>(position);
    const Vec4 uniform = bspline_weights(position - static_cast<double>(span));
    Vec4 weights = uniform;
    if (span == 0) {
        weights.head<3>() << 6 * uniform[0], 1.5 * uniform[1] - 6 * uniform[0],
            uniform[2] + uniform[0] - uniform[1] / 2;
    } else if (span == 1) {
        weights.head<2>() << 1.5 * uniform[0], uniform[1] - uniform[0] / 2;
    }
    Influence influence;
    for (int part = 0; part < 4; ++part) {
        const std::size_t point = span + part;
        const std::size_t joint =
            skin.head() + point + (skin.has_widths && point > 0 ? skin.body_joints() : 0);
        influence.weights[part] = narrow(weights[part] < 1e-7 ? 0 : weights[part]);
        influence.joints[part] =
            static_cast<std::uint16_t>(influence.weights[part] > 0 ? joint : 0);
    }
    return influence;
}

/// Whole joints for each frame where they nearly fit, since those then share their keys.
double default_spans(double lifetime, std::optional<double> key_rate, double most) {
    const double wanted =
        std::min(std::max(lifetime * useful_joint_rate, fewest_useful_spans), most);
    if (!key_rate) {
        return std::ceil(wanted - 1e-6);
    }
    const double frames = lifetime * *key_rate;
    const double aligned = std::floor(std::min(wanted + frames / 2, most) / frames) * frames;
    constexpr double least_share = 0.8; // Of the wanted spans. Sharing keys is worth no more loss.
    return aligned > least_share * wanted ? aligned : std::floor(wanted);
}

std::vector<CarriedClip> carried_clips(std::span<const Drawing> drawings,
                                       const PlaybackOptions& playback) {
    std::vector<CarriedClip> clips;
    for (const Drawing& drawing : drawings) {
        const Clip& clip = *drawing.clip;
        // An embedded trail must stay in its place until it has faded.
        const double after = playback.embed ? largest_value(drawing.setup.timing.lifetime) : 0;
        const Span span{std::max(drawing.strokes.front().span.from, 0.0),
                        std::min(drawing.strokes.back().span.to + after, clip.duration)};
        clips.push_back({&clip, time_grid(span, playback.key_rate.in_clip(clip.frame_rate)
                                                    .value_or(clip.frame_rate))});
    }
    return clips;
}

void add_chain(Baked& baked, const Links& links) {
    for (const Transform& link : links) {
        baked.joints.push_back({.rest = link, .parent = static_cast<int>(baked.joints.size()) - 1});
    }
}

} // namespace

double reach_of(const BladeMotion& blade) {
    double reach = 0;
    for (const double share : {0.0, 0.5, 1.0}) {
        const double time = blade.motion.duration * share;
        const Vec3 bone = blade.motion.at(time).front().translation();
        reach = std::max(
            {reach, distance(blade.at(time).base, bone), distance(blade.at(time).tip, bone)});
    }
    return reach;
}

TrailSkin plan_skin(const Rig& rig, int space, std::span<const Drawing> drawings,
                    const PlaybackOptions& playback, int most) {
    const TrailSetup& first = drawings.front().setup;
    TrailSkin skin{.embedded = playback.embed, .pivot = pivot_of(first)};
    double lifetime = 0;
    double reach = 0;
    for (const Drawing& drawing : drawings) {
        const TrailSetup& setup = drawing.setup;
        lifetime = std::max(lifetime, largest_value(setup.timing.lifetime));
        reach = std::max(reach, reach_of(drawing.blade));
        skin.has_tapered_mesh = skin.has_tapered_mesh && setup.look.width == first.look.width &&
                                pivot_of(setup) == pivot_of(first);
        skin.has_widths = skin.has_widths ||
                          drawing.strokes.front().fade_in + drawing.strokes.front().fade_out > 0;
    }
    skin.has_widths = skin.has_widths || !skin.has_tapered_mesh;
    const int bone = first.bones.front();
    if (skin.embedded) {
        skin.unit = rest_scale(rig, bone).cwiseInverse();
        skin.unit.x() *= rest_matrix(rig, bone).linear().determinant() < 0 ? -1 : 1;
    }
    // Among few joints, one more in the body gains more than one in a chain.
    constexpr int joints_before_chains = 13;
    const int joints = playback.joints.value_or(most);
    const int most_links =
        joints < joints_before_chains
            ? 0
            : std::max((joints - joints_before_chains) / (skin.embedded ? 4 : 2), 1);
    skin.carrier =
        choose_carrier(rig, bone, space, carried_clips(drawings, playback), reach, most_links);
    const int spare = joints - 2 - static_cast<int>(skin.head()); // Less the root and the head.
    int most_spans = spare / (skin.has_widths ? 2 : 1) - 2;
    // Half the spans serve a usual lifetime. A long one keeps its detail, and takes more joints.
    if (!playback.joints && most == usual_joints) {
        most_spans = std::clamp(static_cast<int>(lifetime * useful_joint_rate / 2), most_spans,
                                std::max(spare - 2, most_spans));
    }
    if (most_spans < 1) {
        fail("--joints: {} are too few for a trail that narrows over time. Give at least 10",
             joints);
    }
    skin.spans =
        playback.joints
            ? most_spans
            : default_spans(lifetime, playback.key_rate.in_clip(drawings.front().clip->frame_rate),
                            most_spans);
    return skin;
}

Baked skinned_strip(const TrailSkin& skin, const Emission& first, const Motion& carrier,
                    std::optional<int> max_triangles) {
    TrailSetup setup = *first.options;
    setup.look.width = skin.has_tapered_mesh ? setup.look.width : constant_curve(1);
    // A cross has its second strip along X, which therefore cannot be flattened.
    const bool is_cross = setup.blade.profile == TrailProfile::cross;
    // Few joints bend more in each span, and so need more rows in it.
    const double useful_rows = std::max(skin.spans * rows_per_span, 64.0);
    const std::size_t rows =
        affordable_rows(setup, static_cast<std::size_t>(std::lround(useful_rows)), max_triangles);
    Baked baked{Playback::skinned, moving_strip(setup, rows, !is_cross)};
    for (const Vec2& uv : baked.mesh.uvs) {
        baked.mesh.influences.push_back(row_influence(skin, uv.x()));
    }

    // A cross-fade mixes the keys with this pose, and one from the same swing distorts them least.
    const Span& stroke = first.strokes[stroke_index(first, 0)].span;
    const double time =
        mix(std::max(stroke.from, 0.0), std::min(stroke.to, first.blade->motion.duration), 0.5);
    const Links links = carrier_links(carrier.at(time));
    if (skin.embedded) {
        // Godot drops a key that equals the rest pose, so this is neither shown nor hidden.
        baked.hider = 0;
        baked.joints.push_back({.rest = {.scale = skin.unit / 2}});
        add_chain(baked, undoing_links(links));
    }
    const int world = static_cast<int>(baked.joints.size()) - 1;
    add_chain(baked, links);
    const Vec3 flattening =
        setup.has_streak ? Vec3::Ones() : Vec3(is_cross ? 1 : bind_flattening, 1, bind_flattening);
    // A streak needs all three axes, so none is flattened. Instead each joint is bound at its own
    // row's place along Z, which undoes the spread.
    const auto bind = [&](double along, double age) {
        return to_matrix({.translation = Vec3(0, along, setup.has_streak ? age : 0),
                          .scale = flattening.cwiseInverse()});
    };
    Transform hidden = to_lever_joint(row_blade(first, first.blade->at(time), time, 0));
    hidden.scale.setConstant(hidden_scale);
    const Transform on_carrier = to_transform(product_of(links).inverse() * to_matrix(hidden));
    baked.joints.push_back(
        {bind(-joint_lever, 0), on_carrier, static_cast<int>(baked.joints.size()) - 1});
    for (std::size_t body = 0; body < skin.body_joints(); ++body) {
        baked.joints.push_back({bind(-joint_lever, skin.joint_age(body)), hidden, world});
    }
    for (std::size_t body = 0; skin.has_widths && body < skin.body_joints(); ++body) {
        baked.joints.push_back({bind(skin.pivot, skin.joint_age(body)),
                                {Vec3::UnitY() * (joint_lever + skin.pivot)},
                                static_cast<int>(skin.head() + 1 + body)});
    }
    return baked;
}

} // namespace trailbake
