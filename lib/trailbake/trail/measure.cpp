#include "trailbake/trail/measure.h"

#include "trailbake/playback/decode.h"
#include "trailbake/trail/strip.h"

#include <bit>

namespace trailbake {
namespace {

/// Looks at the body in each lifetime. The error repeats each time a joint passes a corner of the
/// path, so a count that shares no factor with the joints' meets every phase of it.
constexpr double looks_per_lifetime = 11.326;

/// Each look starts with one row in this many. The others count only where those show an error.
constexpr std::uint32_t glance_step = 4;

/// The worst look is then searched this finely, over one pitch.
constexpr int closer_looks = 8;

/// Metres. An error under this is not worth a closer look, unless it would be the worst so far.
constexpr double near_enough = 1e-3;

/// Counts distances by their leading bits, so that memory does not grow with the clip.
struct Histogram {
    static constexpr unsigned dropped_bits = 17;
    std::vector<std::uint32_t> counts = std::vector<std::uint32_t>(1U << (31 - dropped_bits));
    std::size_t total = 0;

    void add(double distance, std::uint32_t weight) {
        counts[std::bit_cast<std::uint32_t>(static_cast<float>(distance)) >> dropped_bits] +=
            weight;
        total += weight;
    }

    double percentile_99() const {
        auto bucket = static_cast<std::uint32_t>(counts.size());
        for (std::size_t above = 0; bucket > 0 && above <= total / 100;) {
            above += counts[--bucket];
        }
        return std::bit_cast<float>((bucket + 1) << dropped_bits);
    }
};

/// The vertices on the two long edges of the strip: a pair for each row.
struct StripEdges {
    std::vector<std::uint32_t> vertices;
    std::vector<double> along; ///< Where on the blade each belongs.
    std::vector<double> ages;  ///< For each row.
};

StripEdges find_edges(const Mesh& mesh, const TrailSetup& options, std::size_t row_step) {
    const std::size_t columns = strip_columns(options).size();
    StripEdges edges;
    for (std::size_t first = 0; first < mesh.uvs.size(); first += columns * row_step) {
        const std::vector<Vec2> places = strip_places(options, mesh.uvs[first].x());
        edges.ages.push_back(mesh.uvs[first].x());
        for (const int column : {0, options.look.columns}) {
            edges.vertices.push_back(static_cast<std::uint32_t>(first) + column);
            edges.along.push_back(places[column].y());
        }
    }
    return edges;
}

/// To the nearest point of the path within `reach` seconds of `birth`; or to the point of that
/// birth, if it is within `enough`.
double distance_to_path(const Vec3& point, const BladePath& path, double along, double birth,
                        double reach, double enough) {
    const auto to_segment = [&](std::size_t at) {
        return distance_to_segment(point, mix(path[at].value.base, path[at].value.tip, along),
                                   mix(path[at + 1].value.base, path[at + 1].value.tip, along));
    };
    const std::size_t index = std::min(probe_before(path, birth), path.size() - 2);
    double nearest = to_segment(index);
    if (nearest < enough) {
        return nearest;
    }
    for (std::size_t at = index + 1; at + 1 < path.size() && path[at].time < birth + reach; ++at) {
        nearest = std::min(nearest, to_segment(at));
    }
    for (std::size_t at = index; at > 0 && path[at].time > birth - reach; --at) {
        nearest = std::min(nearest, to_segment(at - 1));
    }
    return nearest;
}

/// Whether a row, and the joints within `reach` of it, are clear of the shrinking between strokes.
/// Rows within `reach` outside a stroke count too: they overshoot its ends.
bool is_drawn(const Emission& emission, double birth, double reach) {
    const std::size_t index = stroke_index(emission, birth);
    const Span& span = emission.strokes[index].span;
    const Span& shown = emission.shown[index];
    // Shrinking starts a pitch inside the shown births, less some rounding.
    const double inset = emission.pitch * 0.999 + reach;
    return Span{span.from - reach, span.to + reach}.contains(birth) &&
           Span{shown.from + inset, shown.to - inset}.contains(birth);
}

/// Where on the blade a vertex belongs once a fade has narrowed its row.
double faded_place(const Emission& emission, double along, double fade) {
    return mix(pivot_of(*emission.options), along, fade);
}

std::vector<Vec3> played(const Baked& strip, const Emission& emission, double time,
                         std::span<const std::uint32_t> vertices) {
    std::vector<Vec3> points = decode_vertices(strip, strip.animations.back(), time, vertices);
    if (emission.embedded) {
        const Affine bone = emission.blade->motion.at(time).front();
        for (Vec3& point : points) {
            point = bone * point;
        }
    }
    return points;
}

/// The error of each row that counts.
std::vector<double> look_at_body(const Baked& strip, const Emission& emission,
                                 const StripEdges& edges, double time, const Measured& worst) {
    std::vector<double> misses;
    if (time < 0 || time > std::min(emission.duration, emission.accurate_until) ||
        !to_key_space(emission, time)) {
        return misses;
    }
    const double lifetime = value_at(emission.lifetime, time);
    const double reach = 2 * emission.pitch; // Of the joints that move a row.
    const std::vector<Vec3> points = played(strip, emission, time, edges.vertices);
    misses.reserve(edges.ages.size());
    for (std::size_t row = 0; row < edges.ages.size(); ++row) {
        const double birth = time - edges.ages[row] * lifetime;
        if (is_drawn(emission, birth, reach)) {
            const Stroke& stroke = emission.strokes[stroke_index(emission, birth)];
            const auto fade = [&](double at) {
                return fade_at(stroke, emission.options->timing, at);
            };
            const auto miss = [&](std::size_t edge) {
                return distance_to_path(points[edge], stroke.truth,
                                        faded_place(emission, edges.along[edge], fade(birth)),
                                        birth, reach, std::min(near_enough, worst.distance));
            };
            // In a fade, the edge that sweeps inward follows no path of the blade.
            const bool fading = std::min(fade(birth - reach), fade(birth + reach)) < 1;
            const std::size_t steady = pivot_of(*emission.options) < 0.5 ? 0 : 1;
            misses.push_back(
                std::max(miss(2 * row + steady), fading ? 0 : miss(2 * row + 1 - steady)));
        }
    }
    return misses;
}

double largest(const std::vector<double>& misses) {
    return misses.empty() ? 0 : *std::max_element(misses.begin(), misses.end());
}

Measured measure_head(const Baked& strip, const Emission& emission, const StripEdges& edges) {
    Measured worst;
    const auto look = [&](double time, const Blade& truth) {
        if (time < 0 || time > emission.duration || !is_drawn(emission, time, 0) ||
            !to_key_space(emission, time)) {
            return;
        }
        const std::vector<Vec3> points =
            played(strip, emission, time, std::span(edges.vertices).first(2));
        for (const std::size_t edge : {0, 1}) {
            const double along = faded_place(emission, edges.along[edge], width_at(emission, time));
            keep_worst(worst, distance(points[edge], mix(truth.base, truth.tip, along)), time);
        }
    };
    const Animation& animation = strip.animations.back();
    const std::vector<double>& keys =
        animation.tracks.empty() ? animation.frame_times : animation.tracks.front().times;
    for (std::size_t key = 1; key < keys.size(); ++key) {
        const double time = (keys[key - 1] + keys[key]) / 2;
        look(time, emission.blade->at(time));
    }
    for (const Stroke& stroke : emission.strokes) {
        for (const Probe<Blade>& point : stroke.truth) {
            look(point.time, point.value);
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
        const auto look = [&](double time, const Blade& truth) {
            const double fraction = (time - from.time) / (to.time - from.time);
            keep_worst(errors.edge, distance(mix(ends[0], ends[1], fraction), truth), time);
        };
        const double middle = (from.time + to.time) / 2;
        look(middle, blade.at(middle));
        const BladePath& truth = strokes[from.strip].truth;
        for (std::size_t at = probe_before(truth, from.time) + 1;
             at < truth.size() && truth[at].time <= to.time; ++at) {
            look(truth[at].time, truth[at].value);
        }
    }
    return errors;
}

TrailErrors measure_moving(const Baked& strip, const Emission& emission) {
    const StripEdges edges = find_edges(strip.mesh, *emission.options, 1);
    const StripEdges glance = find_edges(strip.mesh, *emission.options, glance_step);
    TrailErrors errors{measure_head(strip, emission, edges)};
    Histogram histogram;
    // A very short lifetime needs no more looks than this in a second.
    constexpr double highest_rate = 241;
    const double rate =
        std::min(looks_per_lifetime / largest_value(emission.lifetime), highest_rate);
    for (const double time : time_grid({0, emission.duration}, rate)) {
        std::vector<double> misses = look_at_body(strip, emission, glance, time, errors.edge);
        const bool closely = largest(misses) > near_enough;
        if (closely) {
            misses = look_at_body(strip, emission, edges, time, errors.edge);
        }
        keep_worst(errors.edge, largest(misses), time);
        for (const double miss : misses) {
            histogram.add(miss, closely ? 1 : glance_step);
        }
    }
    const double around = errors.edge.time;
    for (int look = 0; look < closer_looks; ++look) {
        const double time = around + ((look + 0.5) / closer_looks - 0.5) * emission.pitch;
        keep_worst(errors.edge, largest(look_at_body(strip, emission, edges, time, errors.edge)),
                   time);
    }
    errors.edge_p99 = std::min(histogram.percentile_99(), errors.edge.distance);
    return errors;
}

} // namespace trailbake
