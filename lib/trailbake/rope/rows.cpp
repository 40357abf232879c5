#include "trailbake/rope/rows.h"

#include "trailbake/core/fail.h"
#include "trailbake/rope/material.h"

#include <numbers>
#include <numeric>
#include <queue>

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
    return std::sqrt(sag / shape.smooth.tolerance);
}

/// spread_pieces for fewer pieces than spans. Half are placed by need and half evenly.
std::vector<double> spread_thinly(std::span<const double> needs, std::size_t count) {
    constexpr double least_need = 1e-3;
    const double mean =
        std::accumulate(needs.begin(), needs.end(), 0.0) / static_cast<double>(needs.size());
    std::vector<double> sums{0};
    for (const double need : needs) {
        sums.push_back(sums.back() + need + std::max(mean, least_need));
    }
    std::vector<double> parameters(count + 1, static_cast<double>(needs.size()));
    for (std::size_t piece = 0; piece < count; ++piece) {
        const KeyPosition place =
            locate(sums, sums.back() * static_cast<double>(piece) / static_cast<double>(count));
        parameters[piece] = static_cast<double>(place.index) + place.fraction;
    }
    return parameters;
}

void add_piece(Rows& rows, const Mesh& piece, std::size_t row) {
    append_mesh(rows.mesh, piece);
    rows.row_of_vertex.resize(rows.mesh.positions.size(), row);
}

/// The profile is swept along a straight line, where it cannot fold, and each ring is then taken
/// back to the origin.
Rows swept_rows(const Shape& shape, Polyline path) {
    path = cut_at(path, style_cuts(shape.options, path.alongs.back()));
    path = cut_at(path, tile_cuts(shape, path.alongs.back()));
    Rows rows{.shape = shape,
              .parameters = path.parameters,
              .alongs = path.alongs,
              .profile = profile_points(shape.options)};
    std::vector<Station> stations;
    stations.reserve(rows.alongs.size());
    for (const double along : rows.alongs) {
        stations.push_back({.position = Vec3(0, along, 0), .along = along});
    }
    const Sweep bare = sweep_profile(stations, {}, shape);
    Sweep sweep = bare;
    finish_sweep(sweep, stations.front(), stations.back(), shape);
    rows.mesh = build_mesh(sweep);
    for (const Ring& ring : sweep.rings) {
        const std::size_t first = rows.row_of_vertex.size();
        const std::size_t next = rows.rings.size();
        if (next < bare.rings.size() && ring.points == bare.rings[next].points) {
            rows.rings.push_back(first);
        }
        const KeyPosition place = locate(rows.alongs, ring.along);
        const std::size_t row = place.fraction < 0.5 ? place.index : place.next;
        rows.row_of_vertex.resize(first + ring.points.size(), row);
        for (std::size_t vertex = first; vertex < rows.row_of_vertex.size(); ++vertex) {
            rows.mesh.positions[vertex].y() -= rows.alongs[row];
        }
    }
    rows.first_piece = rows.mesh.positions.size();
    add_piece(rows, shape.pieces.end, rows.alongs.size() - 1);
    return rows;
}

} // namespace

std::vector<double> survey_spans(const Shape& shape, std::span<const Strand> strands) {
    std::vector<double> needs;
    for (const Strand& strand : strands) {
        for (const double time : sample_times(strand, survey_rate)) {
            const Spline spline = spline_through(strand.at(time), shape);
            needs.resize(spline.spans.size());
            for (std::size_t span = 0; span < needs.size(); ++span) {
                needs[span] = std::max(needs[span], pieces_needed(spline.spans[span], shape));
            }
        }
    }
    return needs;
}

std::vector<double> spread_pieces(std::span<const double> needs, std::size_t count) {
    if (count < needs.size()) {
        return spread_thinly(needs, count);
    }
    // Needs are rounded, so that the last bits of a sine cannot pick among equal spans.
    constexpr double steps = 1024;
    std::vector<int> pieces(needs.size(), 1);
    const auto urgency = [&](std::size_t span) {
        return std::pair(std::round(needs[span] * steps + 1) / pieces[span], span);
    };
    std::priority_queue<std::pair<double, std::size_t>> neediest;
    for (std::size_t span = 0; span < needs.size(); ++span) {
        neediest.push(urgency(span));
    }
    for (std::size_t given = needs.size(); given < count; ++given) {
        const std::size_t span = neediest.top().second;
        neediest.pop();
        ++pieces[span];
        neediest.push(urgency(span));
    }
    std::vector<double> parameters{0};
    for (std::size_t span = 0; span < needs.size(); ++span) {
        for (int piece = 1; piece <= pieces[span]; ++piece) {
            parameters.push_back(static_cast<double>(span) + 1.0 * piece / pieces[span]);
        }
    }
    return parameters;
}

Rows make_rows(const Shape& shape, const Pose& bind, std::span<const double> needs,
               std::size_t most_pieces, std::optional<int> max_triangles) {
    const Spline spline = spline_through(bind, shape);
    const bool linked = !shape.options.link.empty();
    const bool adapts = !linked && divides_by_tolerance(shape.smooth);
    double wanted = 0;
    for (const double need : needs) {
        wanted += std::max(std::ceil(need), 1.0);
    }
    detail::check_piece_count(wanted);
    for (std::size_t pieces = std::min(static_cast<std::size_t>(wanted), most_pieces);;) {
        Rows rows =
            linked ? link_rows(shape, bind)
                   : swept_rows(shape, adapts ? make_polyline(spline, spread_pieces(needs, pieces))
                                              : divide_path(spline, shape));
        const std::size_t triangles = rows.mesh.indices.size() / 3 + 1;
        if (!max_triangles || triangles <= static_cast<std::size_t>(*max_triangles)) {
            return rows;
        }
        if (!adapts || pieces == 1) {
            fail_for_triangles(*max_triangles, triangles);
        }
        const std::size_t excess = (triangles - *max_triangles) / (2 * rows.profile.size());
        pieces -= std::clamp<std::size_t>(excess, 1, pieces - 1);
    }
}

Rows link_rows(const Shape& shape, const Pose& bind) {
    const Polyline path = divide_path(spline_through(bind, shape), shape);
    const double length = path.alongs.back();
    // Each link is a quarter turn from the one before, so a closed chain needs an even number.
    const double group = shape.options.closed ? 2 : 1;
    const double links =
        group * std::max(std::round(length / shape.pieces.link_spacing / group), 1.0);
    within("--link", [&] {
        check_vertex_count(links * static_cast<double>(shape.pieces.link.positions.size() + 1));
    });
    const auto count = static_cast<std::size_t>(links);
    Rows rows{.shape = shape, .profile = {Vec3::Zero()}};
    const Mesh pivot{
        {Vec3::Zero()}, {Vec2::Zero()}, {Vec3::UnitZ()}, {Vec4(1, 0, 0, 1)}, {Vec4::Ones()}};
    for (std::size_t row = 0; row <= count; ++row) {
        rows.alongs.push_back(length * (static_cast<double>(row) / links));
        const KeyPosition place = locate(path.alongs, rows.alongs.back());
        rows.parameters.push_back(
            mix(path.parameters[place.index], path.parameters[place.next], place.fraction));
        rows.rings.push_back(row);
        add_piece(rows, pivot, row);
    }
    rows.first_piece = rows.mesh.positions.size();
    for (std::size_t row = 0; row < count; ++row) {
        const Eigen::AngleAxisd turn(row % 2 == 0 ? 0 : std::numbers::pi / 2, Vec3::UnitY());
        const Vec3 centring(0, (length / links - shape.pieces.link_spacing) / 2, 0);
        Mesh link = transformed(to_matrix({centring, Quat(turn)}), shape.pieces.link);
        for (Vec4& color : link.colors) {
            color.array() *= vertex_color(shape.options, rows.alongs[row] / length).array();
        }
        add_piece(rows, link, row);
    }
    add_piece(rows, shape.pieces.end, count);
    return rows;
}

Mesh posed_mesh(const Rows& rows, std::span<const Transform> frames) {
    Mesh mesh = rows.mesh;
    for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
        const Transform& frame = frames[rows.row_of_vertex[vertex]];
        mesh.positions[vertex] =
            frame.translation + frame.rotation * mesh.positions[vertex].cwiseProduct(frame.scale);
        mesh.normals[vertex] = frame.rotation * mesh.normals[vertex];
        mesh.tangents[vertex].head<3>() = frame.rotation * Vec3(mesh.tangents[vertex].head<3>());
    }
    return mesh;
}

} // namespace trailbake::rope
