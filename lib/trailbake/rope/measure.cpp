#include "trailbake/rope/measure.h"

#include "trailbake/playback/decode.h"
#include "trailbake/rope/bend.h"

#include <numeric>

// The error is the Hausdorff distance between each drawn rail (see folds.h) and the true one, which
// bounds that between the two surfaces.

namespace trailbake::rope {
namespace {

using Line = std::vector<Vec3>;

/// The places at which the true rope is known: on every row and knot, and between them.
struct Gauge {
    Decoder decode; ///< Of every vertex.
    const Rows& rows;
    const Strand& strand;
    double rest_length = 0;
    std::vector<double> parameters;
    std::vector<KeyPosition> places; ///< Of each parameter among the rows.
    std::vector<double> radii;
    std::vector<std::size_t> of_row; ///< The index of each row's parameter.
};

void add_places(Gauge& gauge) {
    constexpr int quarters = 4;
    const Rows& rows = gauge.rows;
    std::vector<double> breaks = rows.parameters;
    for (int knot = 1; knot < rows.parameters.back(); ++knot) {
        breaks.push_back(knot);
    }
    std::ranges::sort(breaks);
    breaks.erase(std::unique(breaks.begin(), breaks.end()), breaks.end());
    for (std::size_t index = 1; index < breaks.size(); ++index) {
        for (int part = 0; part < quarters; ++part) {
            gauge.parameters.push_back(
                mix(breaks[index - 1], breaks[index], 1.0 * part / quarters));
        }
    }
    gauge.parameters.push_back(breaks.back());
    for (const double parameter : gauge.parameters) {
        const KeyPosition& place = gauge.places.emplace_back(locate(rows.parameters, parameter));
        const double along = mix(rows.alongs[place.index], rows.alongs[place.next], place.fraction);
        gauge.radii.push_back(radius_at(rows.shape.options, along / rows.alongs.back()));
    }
    for (const double parameter : rows.parameters) {
        gauge.of_row.push_back(static_cast<std::size_t>(
            std::ranges::lower_bound(gauge.parameters, parameter) - gauge.parameters.begin()));
    }
}

/// The distance from the point to the line, or anything up to `floor` if it is no more than that.
/// The search starts at the segment `first`, and so nearly always ends there.
double distance_above(double floor, const Vec3& point, const Line& line, std::size_t first) {
    const std::size_t segments = line.size() - 1;
    first = std::min(first, segments - 1);
    double nearest = distance_to_segment(point, line[first], line[first + 1]);
    for (std::size_t step = 1; nearest > floor && step < segments; ++step) {
        for (const std::size_t segment : {first + step, first - step}) {
            if (segment < segments) {
                nearest =
                    std::min(nearest, distance_to_segment(point, line[segment], line[segment + 1]));
            }
        }
    }
    return nearest;
}

/// Both ways, and never less than `floor`. `drawn` has a point for each row.
double rail_distance(double floor, const Line& drawn, const Line& truth, const Gauge& gauge) {
    floor = std::max(
        {floor, distance(drawn.front(), truth.front()), distance(drawn.back(), truth.back())});
    for (std::size_t index = 0; index < truth.size(); ++index) {
        const KeyPosition& place = gauge.places[index];
        const Vec3 point = mix(drawn[place.index], drawn[place.next], place.fraction);
        if ((point - truth[index]).squaredNorm() > floor * floor) {
            floor = std::max(floor, distance_above(floor, truth[index], drawn, place.index));
            floor = std::max(floor, distance_above(floor, point, truth, index));
        }
    }
    return floor;
}

/// The frames of the true rope at the gauge's parameters, scaled by its radius.
std::vector<Affine> true_frames(const Gauge& gauge, const Pose& pose) {
    const Shape& shape = gauge.rows.shape;
    const Spline spline = spline_through(pose, shape);
    const std::vector<Station> stations = stations_at(spline, gauge.parameters, pose, shape);
    std::vector<Affine> frames(stations.size());
    for (std::size_t index = 0; index < stations.size(); ++index) {
        const Station& station = stations[index];
        const Vec3 leg =
            index == 0 ? station.tangent
                       : unit_or(station.position - stations[index - 1].position, station.tangent);
        const double radius = gauge.radii[index] * miter_scale(leg, station.tangent, shape);
        frames[index].matrix() << station.tangent.cross(station.normal) * radius,
            station.tangent * radius, station.normal * radius, station.position;
    }
    return frames;
}

/// Of the rigid pieces' vertices, from where they are on the true rope.
double piece_distance(const Gauge& gauge, const Pose& pose, const Line& played) {
    const Rows& rows = gauge.rows;
    if (rows.first_piece == played.size()) {
        return 0;
    }
    const Mesh truth =
        posed_mesh(rows, bent_frames(pose, rows.parameters, rows.shape, false, true));
    double worst = 0;
    for (std::size_t vertex = rows.first_piece; vertex < played.size(); ++vertex) {
        worst = std::max(worst, distance(played[vertex], truth.positions[vertex]));
    }
    return worst;
}

/// Adds one moment to `result`, and returns its distance, or `floor` if that is more.
double measure_at(Measurement& result, const Gauge& gauge, double time, double floor) {
    const Rows& rows = gauge.rows;
    const Line played = gauge.decode(time, gauge.strand.placement(time));
    result.bounds.extend(bounds_of(played));
    if (shown_size(gauge.strand, time) < 1) {
        return floor;
    }
    const Pose pose = gauge.strand.at(time);
    const std::vector<Affine> frames = true_frames(gauge, pose);
    Line centres(rows.rings.size(), Vec3::Zero());
    Line drawn(rows.rings.size());
    Line truth(frames.size());
    double worst = std::max(floor, piece_distance(gauge, pose, played));
    for (std::size_t column = 0; column < rows.profile.size(); ++column) {
        for (std::size_t row = 0; row < drawn.size(); ++row) {
            drawn[row] = played[rows.rings[row] + column];
            centres[row] += drawn[row] / static_cast<double>(rows.profile.size());
        }
        std::ranges::transform(frames, truth.begin(), [&](const Affine& frame) -> Vec3 {
            return frame * rows.profile[column];
        });
        worst = rail_distance(worst, drawn, truth, gauge);
    }
    std::ranges::transform(frames, truth.begin(),
                           [](const Affine& frame) -> Vec3 { return frame.translation(); });
    worst = rail_distance(worst, centres, truth, gauge);

    RopeErrors& errors = result.errors;
    keep_worst(errors.vertex, worst, time);
    keep_worst(errors.start, distance(centres.front(), truth.front()), time);
    if (has_landed(gauge.strand, time)) {
        keep_worst(errors.end, distance(centres.back(), truth.back()), time);
    }
    const double paid_out =
        gauge.strand.rest_length ? value_at(*gauge.strand.rest_length, time) : gauge.rest_length;
    keep_worst(errors.length, std::abs(arc_lengths(centres).back() - paid_out) / gauge.rest_length,
               time);
    // A ring this thin, such as the tip of a taper, has no width to compare with.
    const double thinnest = largest_radius(rows.shape.options) / 1000;
    for (std::size_t row = 0; row < centres.size() && rows.profile.size() > 1; ++row) {
        const double radius = frames[gauge.of_row[row]].linear().col(0).norm();
        for (std::size_t column = 0; column < rows.profile.size() && radius > thinnest; ++column) {
            const double found = distance(played[rows.rings[row] + column], centres[row]);
            keep_worst(errors.width, std::abs(found / radius - 1), time);
        }
    }
    return worst;
}

/// The keys and the times half way between them, where a player strays most: 240 a second or more.
std::vector<double> measuring_times(const Animation& animation, const Strand& strand) {
    constexpr double least_rate = 120;
    // Seconds. Joints may have keys of their own, and to look between all would cost more than
    // the bake.
    constexpr double least_gap = 2.5e-4;
    std::vector<double> keys = sample_times(strand, least_rate);
    keys.insert(keys.end(), animation.frame_times.begin(), animation.frame_times.end());
    for (const JointTrack& track : animation.tracks) {
        keys.insert(keys.end(), track.times.begin(), track.times.end());
    }
    sort_times(keys);
    std::vector<double> times{0};
    for (std::size_t index = 1; index < keys.size() && keys[index] < strand.duration + least_gap;
         ++index) {
        for (const double time : {(keys[index - 1] + keys[index]) / 2, keys[index]}) {
            if (time > times.back() + least_gap) {
                times.push_back(std::min(time, strand.duration));
            }
        }
    }
    return times;
}

} // namespace

Measurement measure_rope(const Baked& baked, const Animation& animation, const Rows& rows,
                         const Strand& strand, double rest_length) {
    // A peak between two times is sought wherever one has this share of the worst so far.
    constexpr double near_worst = 0.7;
    constexpr int closer_looks = 3; // On each side.
    std::vector<std::uint32_t> vertices(rows.mesh.positions.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    Gauge gauge{make_decoder(baked, animation, vertices), rows, strand, rest_length};
    add_places(gauge);

    Measurement result;
    const auto look = [&](double time) {
        const Span around{time - 2 * step_margin, time + 2 * step_margin};
        return times_within(strand.steps, around).empty()
                   ? measure_at(result, gauge, time, near_worst * result.errors.vertex.distance)
                   : 0;
    };
    const std::vector<double> times = measuring_times(animation, strand);
    std::vector<double> distances(times.size());
    for (std::size_t index = 0; index < times.size(); ++index) {
        distances[index] = look(times[index]);
    }
    for (std::size_t index = 1; index + 1 < times.size(); ++index) {
        if (distances[index] > near_worst * result.errors.vertex.distance &&
            distances[index] > distances[index - 1] && distances[index] >= distances[index + 1]) {
            for (int step = 1; step <= closer_looks; ++step) {
                look(mix(times[index], times[index - 1], step / (closer_looks + 1.0)));
                look(mix(times[index], times[index + 1], step / (closer_looks + 1.0)));
            }
        }
    }
    return result;
}

} // namespace trailbake::rope
