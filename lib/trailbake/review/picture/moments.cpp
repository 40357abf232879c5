#include "trailbake/anim/names.h"
#include "trailbake/core/context.h"
#include "trailbake/core/text.h"
#include "trailbake/review/picture/camera.h"

#include <numeric>

namespace trailbake {
namespace {

bool has_effects(const PlayedFile& file) {
    return std::ranges::any_of(file.parts, &Primitive::effect);
}

/// An even grid, and a share of the keys, which find a brief strike in a long clip.
std::vector<double> survey_times(const std::vector<Player>& players, double duration) {
    constexpr std::size_t probes = 96;
    std::vector<double> times =
        tabulate(probes + 1.0, [&](double probe) { return duration * probe / probes; });
    std::vector<double> keys;
    for (const Player& player : players) {
        append(keys, player.keys);
    }
    sort_times(keys);
    for (std::size_t key = 0; key < keys.size(); key += 1 + keys.size() / probes) {
        times.push_back(keys[key]);
    }
    sort_times(times);
    return times;
}

/// The area that shows, where a faded triangle counts for less.
double inked_area(const PosedPart& posed) {
    const Primitive& part = *posed.part;
    const std::vector<Vec2>& uvs = part.mesh.uvs;
    const bool fades = part.surface.alpha_mode != AlphaMode::opaque && !uvs.empty();
    double area = 0;
    for_drawn_triangles(posed, [&](const auto& corners) {
        Vec3 look =
            fades ? Vec3(((uvs[corners[0]] + uvs[corners[1]] + uvs[corners[2]]) / 3).homogeneous())
                  : Vec3::Ones();
        look = posed.revealed ? posed.revealed->look(look.head<2>(), part.mesh.births[corners[0]])
                              : look;
        area += area_vector(posed, corners).norm() *
                (fades ? look.z() * texture_color(part.surface, look.head<2>()).w() : 1);
    });
    return area;
}

/// The parts that a clip shows: all but the static trails of other clips.
std::vector<const Primitive*> parts_in(const PlayedFile& file, ClipIndex clip, bool only_subject) {
    const bool effects_only = only_subject && has_effects(file);
    std::vector<const Primitive*> parts;
    for (const Primitive& part : file.parts) {
        const auto reveal = file.reveals.find(part.name);
        if (part.effect ? reveal == file.reveals.end() ||
                              (clip && reveal->second->clip == file.scene.clips[*clip].name)
                        : !effects_only) {
            parts.push_back(&part);
        }
    }
    return parts;
}

/// A looped static trail shows twice: the last cycle fades as this one starts.
void add_posed(Moment& moment, const PlayedFile& file, PosedPart posed, double time) {
    if (const auto found = file.reveals.find(posed.part->name);
        posed.part->effect && found != file.reveals.end()) {
        const Reveal& reveal = *found->second;
        if (reveal.period > 0) {
            moment.emplace_back(posed).revealed = revealed_at(reveal, time + reveal.period);
        }
        posed.revealed = revealed_at(reveal, time);
    }
    moment.push_back(std::move(posed));
}

struct Survey {
    std::vector<double> times;
    std::vector<double> areas; ///< Of the subject, in the middle of each interval.
};

Survey survey_clip(const PlayedFile& file, std::size_t clip) {
    const std::vector<const Primitive*> parts = parts_in(file, clip, true);
    const auto players =
        mapped(parts, [&](const Primitive* part) { return make_player(file, *part, clip); });
    Survey survey{survey_times(players, file.scene.clips[clip].duration)};
    if (survey.times.size() == 1) {
        survey.times.push_back(step_margin); // A pose.
    }
    survey.areas.resize(survey.times.size() - 1);
    for (std::size_t index = 0; index < survey.areas.size(); ++index) {
        const double time = mix(survey.times[index], survey.times[index + 1], 0.5);
        Moment moment;
        for (std::size_t part = 0; part < parts.size(); ++part) {
            add_posed(moment, file,
                      {.part = parts[part],
                       .positions = played_positions(*parts[part], players[part].at(time)),
                       .plays = true},
                      time);
        }
        survey.areas[index] = sum_of(moment, inked_area);
    }
    return survey;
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

void check_times(const PlayedFile& file, const std::vector<std::size_t>& clips,
                 const std::vector<double>& times) {
    if (clips.empty() && !times.empty()) {
        fail("--at has no effect: the file has no animation. Leave it out");
    }
    const double longest =
        largest_of(clips, [&](std::size_t clip) { return file.scene.clips[clip].duration; });
    constexpr double label_rounding = 0.001;
    for (const double time : times) {
        if (!(time >= 0 && time <= longest + label_rounding)) {
            fail("--at {:g} is outside the animation. Give times from 0 to {:g}", time, longest);
        }
    }
}

} // namespace

std::function<Moment(double)> make_poser(const PlayedFile& file, ClipIndex clip) {
    const auto players = mapped(parts_in(file, clip, false), [&](const Primitive* part) {
        return std::pair(part, make_player(file, *part, clip));
    });
    return
        [&file, players, effects_only = has_effects(file), plays = clip.has_value()](double time) {
            Moment moment;
            for (const auto& player : players) {
                const Primitive& part = *player.first;
                const Deformation deformation = player.second.at(time);
                const bool mirrored =
                    part.influences.empty() && deformation.matrices[0].linear().determinant() < 0;
                add_posed(moment, file,
                          {&part, played_positions(part, deformation),
                           played_normals(part, deformation), mirrored,
                           part.effect || !effects_only, plays},
                          time);
            }
            return moment;
        };
}

std::vector<Moment> pose_moments(const PlayedFile& file, ClipIndex clip,
                                 const std::vector<double>& times) {
    return mapped_in_parallel(times, make_poser(file, clip));
}

std::vector<double> telling_times(const PlayedFile& file, std::size_t clip, std::size_t count) {
    const Survey survey = survey_clip(file, clip);
    const double largest = *std::ranges::max_element(survey.areas);
    // Each time stands for an equal share of duration times apparent width.
    constexpr double too_small = 0.04; // Of the largest area: a sliver in the picture.
    std::vector<double> totals{0};
    for (std::size_t index = 0; index < survey.areas.size(); ++index) {
        const double share = largest > 0 ? survey.areas[index] / largest : 1;
        const double duration = survey.times[index + 1] - survey.times[index];
        totals.push_back(totals.back() + (share < too_small ? 0 : std::sqrt(share) * duration));
    }
    return tabulate(static_cast<double>(count), [&](double index) {
        const double share = (index + 0.5) / static_cast<double>(count);
        const double time = value_at(survey.times, locate(totals, totals.back() * share));
        return std::round(time * 1000) / 1000; // So that the label is exact.
    });
}

std::vector<std::size_t> clips_to_show(const PlayedFile& file, const PreviewOptions& options) {
    if (file.parts.empty()) {
        fail("the file has no mesh to show. Give a file that 'trail', 'rope' or 'bake' wrote");
    }
    std::vector<std::size_t> clips = choose_clips(file, options.clips);
    check_times(file, clips, options.times);
    return clips;
}

} // namespace trailbake
