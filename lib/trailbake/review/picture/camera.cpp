// Poses a file, and chooses the times, the view and the framing that show it best.

#include "trailbake/review/picture/camera.h"

#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"

namespace trailbake {
namespace {

bool is_subject(const Poser& poser, const Primitive& part) {
    return part.effect || !poser.has_effects;
}

/// Null unless the part is a static trail that plays.
const Reveal* reveal_of(const PlayedFile& file, const Primitive& part) {
    const auto found = file.reveals.find(part.name);
    return part.effect && found != file.reveals.end() ? &found->second : nullptr;
}

/// An even grid, and a share of the keys, which find a brief strike in a long clip.
std::vector<double> survey_times(const Poser& poser) {
    constexpr std::size_t probes = 96;
    std::vector<double> times =
        tabulate(probes + 1.0, [&](double probe) { return poser.duration * probe / probes; });
    std::vector<double> keys;
    for (const Player& player : poser.players) {
        if (is_subject(poser, *player.part)) {
            append(keys, player.keys);
        }
    }
    sort_times(keys);
    for (std::size_t key = 0; key < keys.size(); key += 1 + keys.size() / probes) {
        times.push_back(keys[key]);
    }
    sort_times(times);
    return times.size() > 1 ? times : std::vector{times[0], step_margin}; // A pose has no length.
}

/// The area that shows, where a faded triangle counts for less.
double inked_area(const PosedPart& posed) {
    const Primitive& part = *posed.part;
    const std::vector<Vec2>& uvs = part.mesh.uvs;
    const bool fades = part.surface.alpha_mode != AlphaMode::opaque && !uvs.empty();
    double area = 0;
    for_drawn_triangles(posed, [&](const auto& corners) {
        double opacity = 1;
        if (fades) {
            const Vec2 uv = (uvs[corners[0]] + uvs[corners[1]] + uvs[corners[2]]) / 3;
            const Vec3 look = posed.revealed
                                  ? posed.revealed->look(uv, part.mesh.births[corners[0]])
                                  : Vec3(uv.x(), uv.y(), 1);
            opacity = look.z() * texture_color(part.surface, look.head<2>()).w();
        }
        area += area_vector(posed, corners).norm() * opacity;
    });
    return area;
}

std::vector<std::size_t> choose_clips(const PlayedFile& file,
                                      const std::vector<std::string>& patterns) {
    const std::vector<Clip>& clips = file.scene.clips;
    if (!patterns.empty()) {
        if (clips.empty()) {
            fail("--clip has no effect: the file has no animation. Leave it out");
        }
        return mapped(select_clips(clips, patterns),
                      [&](const Clip* clip) -> std::size_t { return clip - clips.data(); });
    }
    const std::vector<BakedClip> baked = baked_clips(*file.metadata);
    const std::vector<std::size_t> all = tabulate(clips.size(), std::identity());
    const auto chosen = filtered(
        all, [&](std::size_t clip) { return contains(baked, clips[clip].name, &BakedClip::name); });
    return chosen.empty() ? all : chosen;
}

struct SubjectShape {
    std::vector<Vec3> areas; ///< The area vector of each of its triangles.
    double total_area = 0;
    bool alone = true;
    bool double_sided = true;
    Vec3 side = Vec3::Zero(); ///< From the character toward the subject, at most 1 long.
};

SubjectShape subject_shape(const std::vector<Moment>& moments) {
    SubjectShape shape;
    for (const Moment& moment : moments) {
        std::array<Box, 2> boxes; // The character's and the subject's.
        for (const PosedPart& posed : moment) {
            for_drawn_triangles(posed, [&](const auto& corners) {
                boxes[posed.subject ? 1 : 0].extend(posed.positions[corners[0]]);
                if (posed.subject) {
                    shape.total_area +=
                        shape.areas.emplace_back(area_vector(posed, corners)).norm();
                    shape.double_sided = shape.double_sided && posed.part->surface.double_sided;
                }
            });
        }
        shape.alone = shape.alone && boxes[0].isEmpty();
        if (!boxes[0].isEmpty() && !boxes[1].isEmpty()) {
            shape.side += (boxes[1].center() - boxes[0].center()).normalized() /
                          static_cast<double>(moments.size());
        }
    }
    return shape;
}

/// The share of the subject's area that shows from `view`, were none of it hidden.
double shown_share(const SubjectShape& shape, const Vec3& view) {
    const double sum = sum_of(shape.areas, [&](const Vec3& area) {
        return shape.double_sided ? std::abs(dot(area, view)) : std::max(dot(area, view), 0.0);
    });
    return shape.areas.empty() ? 1 : sum / shape.total_area;
}

/// Pixels for a metre, at which `extent` metres just fit `size` pixels.
double fitting_scale(const Vec2& extent, const Vec2& size) {
    constexpr double smallest_extent = 1e-6;
    return size.cwiseQuotient(extent.cwiseMax(smallest_extent)).minCoeff();
}

} // namespace

Poser make_poser(const PlayedFile& file, ClipIndex clip) {
    Poser poser{&file, clip};
    if (clip) {
        poser.name = file.scene.clips[*clip].name;
        poser.duration = file.scene.clips[*clip].duration;
    }
    poser.has_effects = std::ranges::any_of(file.parts, &Primitive::effect);
    for (const Primitive& part : file.parts) {
        const Reveal* reveal = reveal_of(file, part);
        if (reveal == nullptr || (clip && reveal->clip == poser.name)) {
            poser.players.push_back(make_player(file, part, clip));
        }
    }
    return poser;
}

Moment Poser::at(double time, bool only_subject) const {
    Moment moment;
    for (const Player& player : players) {
        const Primitive& part = *player.part;
        PosedPart posed{
            .part = &part, .subject = is_subject(*this, part), .plays = clip.has_value()};
        if (only_subject && !posed.subject) {
            continue;
        }
        posed.deformation = player.at(time);
        posed.positions = played_positions(part, posed.deformation);
        posed.mirrored =
            part.influences.empty() && posed.deformation.matrices[0].linear().determinant() < 0;
        if (const Reveal* reveal = reveal_of(*file, part)) {
            if (reveal->period > 0) { // The last cycle of a loop fades as this one starts.
                moment.emplace_back(posed).revealed = revealed_at(*reveal, time + reveal->period);
            }
            posed.revealed = revealed_at(*reveal, time);
        }
        moment.push_back(std::move(posed));
    }
    return moment;
}

std::vector<Moment> pose_moments(const Poser& poser, const std::vector<double>& times) {
    return mapped_in_parallel(times, [&](double time) { return poser.at(time); });
}

std::vector<double> telling_times(const Poser& poser, std::size_t count) {
    if (!poser.clip) {
        return {0};
    }
    const std::vector<double> times = survey_times(poser);
    std::vector<double> areas(times.size() - 1); // In the middle of each interval.
    in_parallel(areas.size(), [&](std::size_t index) {
        areas[index] = sum_of(poser.at(mix(times[index], times[index + 1], 0.5), true), inked_area);
    });
    const double largest = std::ranges::max(areas);
    // Each time stands for an equal share of duration times apparent width.
    constexpr double too_small = 0.04; // Of the largest area: a sliver in the picture.
    std::vector<double> totals{0};
    for (std::size_t index = 0; index < areas.size(); ++index) {
        const double share = largest > 0 ? areas[index] / largest : 1;
        const double duration = times[index + 1] - times[index];
        totals.push_back(totals.back() + (share < too_small ? 0 : std::sqrt(share) * duration));
    }
    return tabulate(static_cast<double>(count), [&](double index) {
        const double share = (index + 0.5) / static_cast<double>(count);
        const double time = value_at(times, locate(totals, totals.back() * share));
        return std::round(time * 1000) / 1000; // So that the label is exact.
    });
}

std::vector<std::size_t> clips_to_show(const PlayedFile& file, const PreviewOptions& options) {
    if (file.parts.empty()) {
        fail("the file has no mesh to show. Give a file that 'trail', 'rope' or 'bake' wrote");
    }
    std::vector<std::size_t> clips = choose_clips(file, options.clips);
    if (clips.empty() && !options.times.empty()) {
        fail("--at has no effect: the file has no animation. Leave it out");
    }
    const double longest =
        largest_of(clips, [&](std::size_t clip) { return file.scene.clips[clip].duration; });
    constexpr double label_rounding = 0.001;
    for (const double time : options.times) {
        if (!(time >= 0 && time <= longest + label_rounding)) {
            fail("--at {:g} is outside the animation. Give times from 0 to {:g}", time, longest);
        }
    }
    return clips;
}

Vec3 choose_view(const std::vector<Moment>& moments) {
    const SubjectShape shape = subject_shape(moments);
    if (shape.alone && !shape.areas.empty()) {
        const Vec3 normal = std::ranges::max(shape.areas, {}, &Vec3::squaredNorm).normalized();
        constexpr double flat_share = 0.999;
        if (shown_share(shape, normal) >= flat_share) {
            const bool from_behind = shape.double_sided && dot(normal, Vec3(1, 2, 4)) < 0;
            return from_behind ? Vec3(-normal) : normal;
        }
    }
    // How much area each preference is worth. A character reads badly from above or behind.
    const Vec3 favourite = Vec3(0.4, 0.3, 1).normalized();
    const double for_favourite = shape.alone ? 0.1 : 0.3;
    const double against_height = shape.alone ? 0.3 : 0.9;
    constexpr double for_clear_side = 0.3;
    constexpr int headings = 24;

    Vec3 best = favourite;
    double best_score = 0;
    for (const double rise : {0.25, 0.5, 0.9, 1.5}) {
        for (int heading = 0; heading < headings; ++heading) {
            const double angle = 2 * std::numbers::pi * heading / headings;
            const Vec3 view =
                Vec3(narrow(std::sin(angle)), rise, narrow(std::cos(angle))).normalized();
            const double score = shown_share(shape, view) *
                                 (1 + for_favourite * dot(view, favourite)) *
                                 (1 - against_height * view.y() * view.y()) *
                                 (1 + for_clear_side * dot(view, shape.side));
            if (score > best_score) {
                best_score = score;
                best = view;
            }
        }
    }
    return best;
}

Mat3 view_axes(const Vec3& view) {
    const Vec3 toward = view.stableNormalized();
    const Vec3 across = Vec3::UnitY().cross(toward);
    constexpr double straight_down = 1e-3;
    const Vec3 right = across.norm() > straight_down ? across.normalized() : Vec3::UnitX();
    Mat3 axes;
    axes << right, toward.cross(right), toward;
    return axes.transpose();
}

ScreenBox outline_of(const Moment& moment, const Vec3& view) {
    const Mat3 axes = view_axes(view);
    ScreenBox outline;
    for (const PosedPart& posed : moment) {
        for_drawn_triangles(posed, [&](const auto& corners) {
            for (const std::uint32_t corner : corners) {
                outline.extend(axes.topRows<2>() * posed.positions[corner]);
            }
        });
    }
    return outline;
}

std::vector<Camera> frame_outlines(const std::vector<ScreenBox>& outlines, const Vec3& view,
                                   const Vec2& size, std::size_t steadying) {
    std::vector<Camera> cameras(outlines.size(), {view_axes(view)});
    ScreenBox whole;
    Vec2 largest = Vec2::Zero();
    for (std::size_t index = 0; index < outlines.size(); ++index) {
        Vec2 sum = Vec2::Zero(); // Of the centres nearby.
        double count = 0;
        for (std::size_t other = index - std::min(index, steadying);
             other < std::min(index + steadying + 1, outlines.size()); ++other) {
            if (!outlines[other].isEmpty()) {
                sum += outlines[other].center();
                ++count;
            }
        }
        const Vec2 centre = cameras[index].centre = sum / std::max(count, 1.0);
        if (const ScreenBox& outline = outlines[index]; !outline.isEmpty()) {
            whole.extend(outline);
            largest =
                largest.cwiseMax(outline.sizes() + 2 * (outline.center() - centre).cwiseAbs());
        }
    }
    if (whole.isEmpty()) {
        return cameras;
    }
    const double still_scale = fitting_scale(whole.sizes(), size);
    const double following_scale = fitting_scale(largest, size);
    constexpr double most_shrinking = 1.6;
    const bool follows = following_scale > still_scale * most_shrinking;
    for (Camera& camera : cameras) {
        camera.centre = follows ? camera.centre : Vec2(whole.center());
        camera.pixels_per_metre = follows ? following_scale : still_scale;
    }
    return cameras;
}

} // namespace trailbake
