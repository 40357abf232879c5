#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/review/picture/camera.h"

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

} // namespace trailbake
