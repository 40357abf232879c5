#include "trailbake/rope/moving.h"

#include "trailbake/rope/joins.h"

namespace trailbake::rope {
namespace {

/// Hz: how often the poses are looked at to see how much each span bends.
constexpr double survey_rate = 120;

/// How many even pieces keep a cubic's centre line and edges within the tolerance.
double pieces_needed(const std::array<Vec3, 4>& span, const Shape& shape) {
    const Vec3 first = span[1] - span[0];
    const Vec3 second = span[2] - span[1];
    const Vec3 third = span[3] - span[2];
    const Vec3 chord = unit_or(span[3] - span[0], Vec3::UnitX());
    const double bend =
        std::max((second - first).cross(chord).norm(), (third - second).cross(chord).norm());
    const double turn = angle_between(first, second) + angle_between(second, third);
    const double sag = 0.75 * bend + largest_radius(shape.options) * turn * turn / 8;
    return std::ceil(std::sqrt(sag / shape.smooth.tolerance));
}

std::vector<double> survey_parameters(const Shape& shape, std::size_t spans,
                                      std::span<const Strand> strands) {
    std::vector<double> pieces(spans, 1);
    for (const Strand& strand : strands) {
        for (const double time : sample_times(strand, survey_rate)) {
            const Spline spline = spline_through(strand.at(time), shape);
            for (std::size_t span = 0; span < spans; ++span) {
                pieces[span] = std::max(pieces[span], pieces_needed(spline.spans[span], shape));
            }
        }
    }
    std::vector<double> parameters{0};
    for (std::size_t span = 0; span < spans; ++span) {
        detail::check_piece_count(static_cast<double>(parameters.size()) + pieces[span]);
        for (int piece = 1; piece <= pieces[span]; ++piece) {
            parameters.push_back(static_cast<double>(span) + piece / pieces[span]);
        }
    }
    return parameters;
}

std::size_t nearest_row(const std::vector<double>& alongs, double along) {
    const KeyPosition position = locate(alongs, along);
    return position.fraction < 0.5 ? position.index : position.next;
}

/// The columns that go once around a ring: a tube's last repeats its first.
std::size_t distinct_columns(const RopeOptions& options) {
    return options.profile == RopeProfile::tube    ? options.sides
           : options.profile == RopeProfile::cross ? 4
                                                   : 2;
}

} // namespace

Rows make_rows(const Shape& shape, const Pose& bind, std::span<const Strand> strands) {
    const Spline spline = spline_through(bind, shape);
    Polyline path =
        divides_by_tolerance(shape.smooth)
            ? make_polyline(spline, survey_parameters(shape, spline.spans.size(), strands))
            : divide_path(spline, shape);
    path = cut_at(path, style_cuts(shape.options, path.alongs.back()));
    path = cut_at(path, tile_cuts(shape, path.alongs.back()));

    Rows rows{shape, path.parameters, path.alongs};
    std::vector<Station> stations = row_stations(rows, spline, bind.normal);
    rows.bind = row_frames(rows, spline, stations);
    std::vector<Vec3> miters(stations.size());
    for (std::size_t row = 0; row < stations.size(); ++row) {
        stations[row].along = rows.alongs[row];
        miters[row] = rows.bind[row].rotation * Vec3::UnitX() * (rows.bind[row].scale.x() - 1);
    }
    Sweep sweep = sweep_profile(stations, miters, shape);
    finish_sweep(sweep, stations.front(), stations.back(), shape);
    rows.mesh = build_mesh(sweep);
    for (const Ring& ring : sweep.rings) {
        const std::size_t row = nearest_row(rows.alongs, ring.along);
        const Affine to_row = to_matrix(rows.bind[row]).inverse();
        for (const Vec3& point : ring.points) {
            rows.row_of_vertex.push_back(row);
            rows.local_points.emplace_back(to_row * point);
        }
    }
    return rows;
}

std::vector<Station> row_stations(const Rows& rows, const Spline& spline, const Vec3& normal) {
    return stations_at(spline, rows.parameters, normal, rows.shape);
}

std::vector<Transform> row_frames(const Rows& rows, const Spline& spline,
                                  std::span<const Station> stations) {
    const Shape& shape = rows.shape;
    const bool mitered = shape.faces && shape.options.profile == RopeProfile::ribbon &&
                         spline_kind(shape.smooth) == SplineKind::none;
    std::vector<Transform> frames;
    frames.reserve(stations.size());
    for (std::size_t row = 0; row < stations.size(); ++row) {
        Transform& frame = frames.emplace_back(to_transform(stations[row]));
        if (mitered) {
            const Vec3 in = tangents_at(spline, rows.parameters[row], shape.options.closed)[0];
            frame.scale /=
                in.isZero() ? 1 : std::max(in.dot(stations[row].tangent), 1 / miter_limit);
        }
    }
    return frames;
}

std::vector<Transform> row_frames(const Rows& rows, const Pose& pose) {
    const Spline spline = spline_through(pose, rows.shape);
    return row_frames(rows, spline, row_stations(rows, spline, pose.normal));
}

std::vector<Vec3> posed_vertices(const Rows& rows, std::span<const Transform> frames) {
    std::vector<Vec3> points(rows.local_points.size());
    Affine matrix;
    for (std::size_t vertex = 0; vertex < points.size(); ++vertex) {
        const std::size_t row = rows.row_of_vertex[vertex];
        if (vertex == 0 || row != rows.row_of_vertex[vertex - 1]) {
            matrix = to_matrix(frames[row]);
        }
        points[vertex] = matrix * rows.local_points[vertex];
    }
    return points;
}

Misfit misfit_of(const Rows& rows, std::span<const Transform> frames,
                 std::span<const Vec3> played) {
    const RopeOptions& options = rows.shape.options;
    const std::vector<Vec3> truth = posed_vertices(rows, frames);
    const std::size_t around = distinct_columns(options);
    const std::size_t columns = around + (options.profile == RopeProfile::tube ? 1 : 0);
    // A ring this thin, such as the tip of a taper, has no width to compare with.
    const double thinnest = largest_radius(options) / 1000;
    Misfit misfit;
    Vec3 previous = Vec3::Zero();
    for (std::size_t first = 0; first < truth.size(); first += columns) {
        Vec3 centre = Vec3::Zero();
        Vec3 true_centre = Vec3::Zero();
        for (std::size_t vertex = first; vertex < first + around; ++vertex) {
            centre += played[vertex] / static_cast<double>(around);
            true_centre += truth[vertex] / static_cast<double>(around);
        }
        for (std::size_t vertex = first; vertex < first + around; ++vertex) {
            misfit.distance = std::max(misfit.distance, distance(played[vertex], truth[vertex]));
            const double radius = distance(truth[vertex], true_centre);
            if (radius > thinnest) {
                misfit.width =
                    std::max(misfit.width, std::abs(distance(played[vertex], centre) / radius - 1));
            }
        }
        // The rings of a round cap stand off their row, and are no part of the length.
        const std::size_t row = rows.row_of_vertex[first];
        if (distance(true_centre, frames[row].translation) < thinnest) {
            misfit.start = row == 0 ? distance(centre, true_centre) : misfit.start;
            misfit.length += row == 0 ? 0 : distance(previous, centre);
            previous = centre;
        }
    }
    return misfit;
}

} // namespace trailbake::rope
