#include "trailbake/trail/measure.h"

#include "trailbake/core/hot.h"
#include "trailbake/playback/decode.h"
#include "trailbake/trail/strip.h"

#include <bit>
#include <map>

namespace trailbake {
namespace {

/// How often the whole strip is checked in one lifetime. The error repeats each time a joint passes
/// a corner of the path, so a count that shares no factor with the joints' meets every phase of it.
constexpr double checks_per_lifetime = 7.326;

/// The worst places of the path are then followed from the head to the tail.
constexpr std::size_t places_followed = 3;

/// Counts distances by their leading bits, so that memory does not grow with the clip.
struct Histogram {
    static constexpr unsigned dropped_bits = 17;
    std::vector<std::uint32_t> counts = std::vector<std::uint32_t>(1U << (31 - dropped_bits));
    std::size_t total = 0;

    void add(double distance) {
        ++counts[std::bit_cast<std::uint32_t>(static_cast<float>(distance)) >> dropped_bits];
        ++total;
    }

    double percentile_99() const {
        auto bucket = static_cast<std::uint32_t>(counts.size());
        for (std::size_t above = 0; bucket > 0 && above <= total / 100;) {
            above += counts[--bucket];
        }
        return std::bit_cast<float>((bucket + 1) << dropped_bits);
    }
};

/// Finds the nearest of a line's segments to one point after another, where those run along it.
struct LineWalker {
    std::size_t at = 0;

    /// `to_segment(index)` is the distance to one of the segments `first` to `last`. A walk can
    /// stop at a local minimum, so all of them are searched before a distance beats `record`.
    template <class ToSegment>
    double nearest(std::size_t first, std::size_t last, double record,
                   const ToSegment& to_segment) {
        at = std::clamp(at, first, last);
        double best = to_segment(at);
        const auto improves = [&](std::size_t index) {
            const double trial = to_segment(index);
            at = trial <= best ? index : at;
            best = std::min(best, trial);
            return at == index;
        };
        while (at > first && improves(at - 1)) {
        }
        while (best > record / 2 && at < last && improves(at + 1)) {
        }
        for (std::size_t index = first; best > record && index <= last; ++index) {
            improves(index);
        }
        return best;
    }
};

/// A moving trail under measurement.
struct Survey {
    const Baked& strip;
    const Animation& animation;
    const Emission& emission;
    std::vector<std::uint32_t> vertices; ///< On the two long edges: a pair for each row.
    std::vector<double> along;           ///< Where on the blade each belongs.
    double reach = 0;                    ///< Seconds of birth within which a row's joints can be.
    Measured worst;
    double worst_birth = 0;
    std::map<long, double> by_birth; ///< The worst miss of the births in each `reach`.
    Histogram histogram;

    std::size_t rows() const { return vertices.size() / 2 - 1; }
};

Survey make_survey(const Baked& strip, const Animation& animation, const Emission& emission) {
    const TrailSetup& options = *emission.options;
    Survey survey{strip, animation, emission};
    survey.reach = 2 * emission.pitch + emission.frame;
    const std::size_t columns = strip_columns(options).size();
    for (std::size_t first = 0; first < strip.mesh.uvs.size(); first += columns) {
        const std::vector<Vec3> places = strip_places(options, strip.mesh.uvs[first].x());
        for (const int column : {0, options.look.columns}) {
            survey.vertices.push_back(static_cast<std::uint32_t>(first) + column);
            survey.along.push_back(places[column].y());
        }
    }
    return survey;
}

std::vector<Vec3> played(const Survey& survey, double time, std::size_t first_row,
                         std::size_t last_row) {
    const auto vertices =
        std::span(survey.vertices).subspan(2 * first_row, 2 * (last_row - first_row + 1));
    std::vector<Vec3> points = decode_vertices(survey.strip, survey.animation, time, vertices);
    if (survey.emission.embedded) {
        const Affine bone = survey.emission.blade->motion.at(time).front();
        for (Vec3& point : points) {
            point = bone * point;
        }
    }
    return points;
}

/// Some rows of the strip at one time.
struct Glimpse {
    double time = 0;
    double row_seconds = 0; ///< Between the births of two rows.
    std::size_t first_row = 0;
    std::size_t last_row = 0;
    std::vector<Vec3> points;

    double birth(double row) const { return time - row * row_seconds; }
    std::size_t row_born(double birth) const {
        return static_cast<std::size_t>(std::clamp<double>((time - birth) / row_seconds,
                                                           static_cast<double>(first_row),
                                                           static_cast<double>(last_row)));
    }
    const Vec3& point(std::size_t row, int edge) const {
        return points[2 * (row - first_row) + edge];
    }
};

void note_miss(Survey& survey, double miss, double time, double birth) {
    if (miss > survey.worst.distance) {
        survey.worst = {miss, time};
        survey.worst_birth = birth;
    }
    if (miss > survey.worst.distance / 4) {
        double& known = survey.by_birth[std::lround(birth / survey.reach)];
        known = std::max(known, miss);
    }
}

/// Whether a row of this birth, or a joint that moves it, is narrowed by a fade.
bool is_fading(const Survey& survey, double birth) {
    const Stroke& first = survey.emission.strokes.front();
    return first.fade_in + first.fade_out > 0 &&
           std::min(fade_at(survey.emission, birth - survey.reach),
                    fade_at(survey.emission, birth + survey.reach)) < 1;
}

/// From each row, and from halfway between rows, to the true path. Where a fade narrows the strip
/// its edges follow no point of the blade, so the pivot's line is measured instead.
TRAILBAKE_HOT void measure_drawn(Survey& survey, const Glimpse& glimpse, bool counts) {
    const Emission& emission = survey.emission;
    const double pivot = pivot_of(*emission.options);
    std::array<LineWalker, 2> walkers{{{SIZE_MAX}, {SIZE_MAX}}};
    const BladePath* searched = nullptr;
    std::size_t first = 0; // The segments of that path which a row can be near.
    std::size_t last = 0;
    for (std::size_t row = glimpse.first_row; row < glimpse.last_row; ++row) {
        const double birth = glimpse.birth(static_cast<double>(row) + 0.5);
        if (!is_drawn(emission, birth, survey.reach)) {
            continue;
        }
        const BladePath& path = emission.strokes[stroke_index(emission, birth)].truth;
        const double reach = survey.reach + glimpse.row_seconds;
        if (std::exchange(searched, &path) != &path) {
            first = last = std::min(probe_before(path, birth + reach), path.size() - 2);
        }
        // Births fall from row to row, so each end is only a step or two further back.
        while (last > 0 && path[last].time > birth + reach) {
            --last;
        }
        while (first > 0 && path[first].time > birth - reach) {
            --first;
        }
        const bool fading = is_fading(survey, birth);
        // On frames, the first pass finds the bad places from the halfway points alone.
        constexpr std::array parts{0.5, 1.0};
        for (const double part : std::span(parts).first(counts && emission.frame > 0 ? 1 : 2)) {
            double miss = 0;
            for (int edge = 0; edge < (fading ? 1 : 2); ++edge) {
                const auto place = [&](int side) {
                    return mix(glimpse.point(row, side), glimpse.point(row + 1, side), part);
                };
                const Vec3 point = fading ? mix(place(0), place(1), pivot) : place(edge);
                const double along = fading ? pivot
                                            : mix(survey.along[2 * row + edge],
                                                  survey.along[2 * row + 2 + edge], part);
                miss = std::max(
                    miss,
                    walkers[edge].nearest(first, last, survey.worst.distance, [&](std::size_t at) {
                        return distance_to_segment(
                            point, mix(path[at].value.base, path[at].value.tip, along),
                            mix(path[at + 1].value.base, path[at + 1].value.tip, along));
                    }));
            }
            note_miss(survey, miss, glimpse.time, birth);
            if (counts) {
                survey.histogram.add(miss);
            }
        }
    }
}

/// From the true path to the strip: its corners, and enough between them to find what is cut short.
TRAILBAKE_HOT void measure_truth(Survey& survey, const Glimpse& glimpse, Span births) {
    const Emission& emission = survey.emission;
    const double pivot = pivot_of(*emission.options);
    const bool tapers = emission.options->look.width != constant_curve(1);
    const double spacing = std::min(emission.pitch, 1 / (4 * emission.blade->motion.frame_rate));
    std::array<LineWalker, 2> walkers;
    for (std::size_t stroke = stroke_index(emission, births.from);
         stroke <= stroke_index(emission, births.to); ++stroke) {
        const BladePath& path = emission.strokes[stroke].truth;
        double previous = births.to + spacing;
        for (std::size_t at = probe_before(path, births.to) + 1;
             at-- > 0 && path[at].time >= births.from;) {
            const double birth = path[at].time;
            if (birth > births.to ||
                (path[at].mark == Mark::smooth && birth > previous - spacing) ||
                !is_drawn(emission, birth, survey.reach)) {
                continue;
            }
            previous = birth;
            const std::size_t last =
                std::min(glimpse.row_born(birth - survey.reach), glimpse.last_row - 1);
            const std::size_t first = std::min(glimpse.row_born(birth + survey.reach), last);
            const bool narrows = tapers || is_fading(survey, birth);
            for (int edge = 0; edge < (narrows ? 1 : 2); ++edge) {
                const double along = narrows ? pivot : edge;
                const auto drawn = [&](std::size_t row) {
                    return mix(glimpse.point(row, 0), glimpse.point(row, 1), along);
                };
                const Vec3 point = mix(path[at].value.base, path[at].value.tip, along);
                // Rows run from the head, so the walker counts them from the tail.
                const std::size_t end = survey.rows();
                note_miss(survey,
                          walkers[edge].nearest(end - last, end - first, survey.worst.distance,
                                                [&](std::size_t back) {
                                                    return distance_to_segment(
                                                        point, drawn(end - back),
                                                        drawn(end - back + 1));
                                                }),
                          glimpse.time, birth);
            }
        }
    }
}

/// Measures the rows born within `births` against the true path, and the path against them. With
/// `counts`, the misses also go into the percentile.
void measure_body(Survey& survey, double time, Span births, bool counts) {
    const Emission& emission = survey.emission;
    const double lifetime = value_at(emission.lifetime, time);
    if (time < 0 || time > std::min(emission.duration, emission.accurate_until) || lifetime <= 0 ||
        !to_key_space(emission, time - emission.frame) ||
        !to_key_space(emission, time + emission.frame) || !to_key_space(emission, time)) {
        return;
    }
    Glimpse glimpse{time, lifetime / static_cast<double>(survey.rows()), 0, survey.rows()};
    const std::size_t first = glimpse.row_born(births.to + survey.reach);
    glimpse.last_row = std::min(glimpse.row_born(births.from - survey.reach) + 1, survey.rows());
    glimpse.first_row = std::min(first, glimpse.last_row - 1);
    glimpse.points = played(survey, time, glimpse.first_row, glimpse.last_row);
    measure_drawn(survey, glimpse, counts);
    // Between frames the tail is a little early or late along the path, which is not an error.
    const double oldest = time - lifetime + std::max(emission.frame, emission.pitch) / 2;
    measure_truth(survey, glimpse, {std::max(births.from, oldest), std::min(births.to, time)});
}

/// Measures one place of the path as it ages: closely while it is just behind the head, where the
/// error changes fastest, and then at times spread over the lifetime.
void follow_place(Survey& survey, double birth) {
    const Emission& emission = survey.emission;
    const Span births{birth - survey.reach / 2, birth + survey.reach / 2};
    const double lifetime = largest_value(emission.lifetime);
    const double step = std::max(emission.frame, 2 * emission.pitch);
    constexpr int checks_per_reach = 10;
    for (int check = 0; check < 2 * checks_per_reach; ++check) {
        measure_body(survey, births.from + check * survey.reach / checks_per_reach, births, false);
    }
    // The stride shares no factor with the count, so each check has its own phase within a step.
    constexpr int checks = 16;
    constexpr int stride = 7;
    for (int check = 1; check <= checks; ++check) {
        const double aged = births.to + (lifetime - step) * check / (checks + 1);
        measure_body(survey, aged + step * (check * stride % checks) / checks, births, false);
    }
}

/// The middle of each interval between `keys` that is not a step.
std::vector<double> between_keys(std::span<const double> keys) {
    std::vector<double> times;
    for (std::size_t key = 1; key < keys.size(); ++key) {
        if (keys[key] - keys[key - 1] > 2 * step_margin) {
            times.push_back((keys[key - 1] + keys[key]) / 2);
        }
    }
    return times;
}

Measured measure_head(const Survey& survey) {
    const Emission& emission = survey.emission;
    const double pivot = pivot_of(*emission.options);
    Measured worst;
    const auto check = [&](double time, const Blade& truth) {
        if (time < 0 || time > emission.duration || !is_drawn(emission, time, emission.frame) ||
            shown_time(emission, time) != time) {
            return;
        }
        // A morphed strip hides with its weapon, where a skin's head stays on it.
        if (survey.animation.tracks.empty() && !to_key_space(emission, time)) {
            return;
        }
        const std::vector<Vec3> points = played(survey, time, 0, 0);
        if (is_fading(survey, time)) {
            keep_worst(
                worst,
                distance(mix(points[0], points[1], pivot), mix(truth.base, truth.tip, pivot)),
                time);
            return;
        }
        for (const std::size_t edge : {0, 1}) {
            keep_worst(worst,
                       distance(points[edge], mix(truth.base, truth.tip, survey.along[edge])),
                       time);
        }
    };
    const Animation& animation = survey.animation;
    std::vector<double> keys = animation.frame_times;
    const std::size_t head =
        animation.tracks.empty() ? 0 : survey.strip.mesh.influences[0].joints[0] + 1U;
    for (const JointTrack& track : std::span(animation.tracks).first(head)) {
        keys.insert(keys.end(), track.times.begin(), track.times.end());
    }
    sort_times(keys);
    for (const double time : between_keys(keys)) {
        check(time, emission.blade->at(time));
    }
    // A head that is exact between all its keys has nothing more to show.
    constexpr double exact = 1e-5;
    for (const Stroke& stroke : emission.strokes) {
        for (const Probe<Blade>& point : stroke.truth) {
            if (worst.distance > exact || point.mark != Mark::smooth) {
                check(point.time, point.value);
            }
        }
    }
    return worst;
}

} // namespace

TrailErrors measure_still(const std::vector<Section>& sections, const std::vector<Stroke>& strokes,
                          const BladeMotion& blade) {
    const auto stored = [](const Blade& exact) {
        return Blade{narrow(exact.base), narrow(exact.tip), exact.side};
    };
    TrailErrors errors;
    for (std::size_t index = 1; index < sections.size(); ++index) {
        const Section& from = sections[index - 1];
        const Section& to = sections[index];
        if (from.strip != to.strip) {
            continue;
        }
        const std::array ends{stored(from.blade), stored(to.blade)};
        const auto check = [&](double time, const Blade& truth) {
            const double fraction = (time - from.time) / (to.time - from.time);
            keep_worst(errors.edge, distance(mix(ends[0], ends[1], fraction), truth), time);
        };
        const double middle = (from.time + to.time) / 2;
        check(middle, blade.at(middle));
        const BladePath& truth = strokes[from.strip].truth;
        for (std::size_t at = probe_before(truth, from.time) + 1;
             at < truth.size() && truth[at].time <= to.time; ++at) {
            check(truth[at].time, truth[at].value);
        }
    }
    return errors;
}

TrailErrors measure_moving(const Baked& strip, const Animation& animation,
                           const Emission& emission) {
    Survey survey = make_survey(strip, animation, emission);
    const double lifetime = largest_value(emission.lifetime);
    // Hz. This bounds the work for a very short lifetime. A prime falls in step with no frame rate.
    constexpr double highest_rate = 241;
    for (const double time : time_grid({0, emission.duration},
                                       std::min(checks_per_lifetime / lifetime, highest_rate))) {
        measure_body(survey, time, {time - lifetime, time}, true);
    }
    for (const double time : between_keys(animation.frame_times)) {
        measure_body(survey, time, {time - lifetime, time}, false);
    }
    std::vector<std::pair<double, long>> places;
    for (const auto& place : survey.by_birth) {
        places.emplace_back(-place.second, place.first);
    }
    std::sort(places.begin(), places.end());
    for (const auto& place : std::span(places).first(std::min(places.size(), places_followed))) {
        if (-place.first > survey.worst.distance / 2) {
            follow_place(survey, static_cast<double>(place.second) * survey.reach);
        }
    }
    // Last, fine steps in time on each side of the worst miss so far.
    const Measured around = survey.worst;
    const Span births{survey.worst_birth - emission.pitch, survey.worst_birth + emission.pitch};
    for (int check = -4; check <= 4; ++check) {
        measure_body(survey, around.time + check * survey.reach / 50, births, false);
    }
    return {measure_head(survey), survey.worst,
            std::min(survey.histogram.percentile_99(), survey.worst.distance)};
}

} // namespace trailbake
