#include "trailbake/core/fail.h"
#include "trailbake/rope/mesh/sweep.h"

namespace trailbake::rope {
namespace {

/// The items of `to` that lie as `values` do in `from`.
std::vector<double> converted(std::span<const double> from, std::span<const double> to,
                              std::span<const double> values) {
    return mapped(values, [&](double value) { return value_at(to, locate(from, value)); });
}

void add_piece(StripMesh& rows, const Mesh& piece, std::size_t row) {
    append_mesh(rows.mesh, piece);
    rows.row_of_vertex.resize(rows.mesh.positions.size(), row);
}

/// The profile is swept along a straight line, where it cannot fold, and each ring is then taken
/// back to the origin.
StripMesh swept_rows(const Shape& shape, const Ruler& ruler, const std::vector<double>& places) {
    Polyline path{places, std::vector<Vec3>(places.size(), Vec3::Zero()),
                  converted(ruler.places, ruler.alongs, places)};
    path = cut_at(path, style_cuts(shape.options, path.alongs.back()));
    path = cut_at(path, tile_cuts(shape, path.alongs.back()));
    const auto stations = mapped(path.alongs, [](double along) {
        return Station{.position = Vec3(0, along, 0), .along = along};
    });
    const Sweep bare = sweep_profile(stations, {}, shape);
    Sweep sweep = bare;
    finish_sweep(sweep, stations, shape.options);
    StripMesh rows{build_mesh(sweep), path.parameters};
    // The fewest columns that lie evenly around the axis, and span more than a line in a tube.
    const std::size_t columns =
        bare.columns.size() - (shape.options.profile == RopeProfile::tube ? 1 : 0);
    std::size_t rails = std::min<std::size_t>(columns, 3);
    while (columns % rails != 0) {
        ++rails;
    }
    rows.rails.resize(rails);
    for (const Ring& ring : sweep.rings) {
        const std::size_t first = rows.row_of_vertex.size();
        const std::size_t next = rows.rails.front().size();
        for (std::size_t rail = 0;
             rail < rails && next < bare.rings.size() && ring.points == bare.rings[next].points;
             ++rail) {
            rows.rails[rail].push_back(static_cast<std::uint32_t>(first + rail * columns / rails));
        }
        const KeyPosition place = locate(path.alongs, ring.along);
        const std::size_t row = place.fraction < 0.5 ? place.index : place.next;
        rows.row_of_vertex.resize(first + ring.points.size(), row);
        for (std::size_t vertex = first; vertex < rows.row_of_vertex.size(); ++vertex) {
            rows.mesh.positions[vertex].y() -= path.alongs[row];
        }
    }
    return rows;
}

StripMesh link_rows(const Shape& shape, const Ruler& ruler) {
    StripMesh rows{.places = ruler.places, .rails = {{}}};
    const Mesh pivot{
        {Vec3::Zero()}, {Vec2::Zero()}, {Vec3::UnitZ()}, {Vec4(1, 0, 0, 1)}, {Vec4::Ones()}};
    for (std::uint32_t row = 0; row < rows.rows(); ++row) {
        rows.rails[0].push_back(row);
        add_piece(rows, pivot, row);
    }
    for (std::size_t row = 0; row + 1 < rows.rows(); ++row) {
        const Eigen::AngleAxisd turn(row % 2 == 0 ? 0 : std::numbers::pi / 2, Vec3::UnitY());
        const Vec3 centring(0, (ruler.alongs[1] - shape.pieces.link_spacing) / 2, 0);
        Mesh link = transformed(to_matrix({centring, Quat(turn)}), shape.pieces.link);
        for (Vec4& color : link.colors) {
            color.array() *= vertex_color(shape.options, ruler.places[row]).array();
        }
        add_piece(rows, link, row);
    }
    return rows;
}

/// Adds the --end, and takes the rows from their own frames to the pose in which they are bound.
void bind_rows(StripMesh& rows, const Shape& shape, const Ruler& ruler) {
    const std::vector<Vec3>& end = shape.pieces.end.positions;
    for (int side = 0; side < 6 && !end.empty(); ++side) {
        const auto farthest = std::ranges::max_element(
            end, {}, [&](const Vec3& point) { return point[side / 2] * (side % 2 == 0 ? 1 : -1); });
        rows.tips.push_back(
            static_cast<std::uint32_t>(std::ssize(rows.mesh.positions) + (farthest - end.begin())));
    }
    add_piece(rows, shape.pieces.end, rows.rows() - 1);
    rows.offsets = rows.mesh.positions;

    // An optimiser would simplify the rows of a straight mesh away. So it is bound on an arc, too
    // gentle to bow a straight rope by a sixth of the tolerance, or to fold.
    constexpr double whole_turn = 2; // Radians.
    const double length = ruler.bound_length;
    const double gap = 2 * length / static_cast<double>(rows.rows() - 1);
    const double curvature = std::min({shape.smooth.tolerance / (gap * gap),
                                       0.1 / largest_radius(shape.options), whole_turn / length});
    const auto on_arc = [curvature, length](double place) {
        const double angle = curvature * length * place;
        return to_matrix({Vec3(std::cos(angle) - 1, std::sin(angle), 0) / curvature,
                          Quat(Eigen::AngleAxisd(angle, Vec3::UnitZ()))});
    };
    const auto frames = mapped(rows.places, [&](double place) {
        return transformed(on_arc(place), Frame{Vec3::Zero(), Vec3::UnitY(), Vec3::UnitX()});
    });
    rows.to_offset = [](double) { return Affine::Identity(); };
    rows.mesh = posed_mesh(rows, frames);
    rows.to_offset = [on_arc](double place) { return on_arc(place).inverse(); };
}

} // namespace

Ruler make_ruler(const Shape& shape, const Pose& bind, std::size_t most_corners) {
    const Spline spline = spline_through(bind, shape);
    const std::size_t spans = spline.spans.size();
    const bool is_straight = spline_kind(shape.smooth) == SplineKind::none;
    // The particles of a simulation are dense already.
    const std::size_t fewest = shape.options.hang.from ? 48 : 128;
    const std::size_t pieces = (is_straight ? 1 : (fewest + spans - 1) / spans) * spans;
    const auto parameter_at = [&](double place) { return place * static_cast<double>(spans); };
    const Polyline path = make_polyline(spline, mapped(even_places(pieces + 1), parameter_at));
    const double length = path.alongs.back();
    // A joint carries a row along its own tangent, which bows the row outward by twice as much as a
    // spline's weights draw it in. So a smooth rope is bound at half of its length, and passes
    // through its joints. A line with corners must hardly bow.
    if (shape.options.link.empty()) {
        if (is_straight && path.points.size() <= most_corners) {
            return {path.parameters, even_places(path.points.size()), path.alongs, true,
                    length * 0.05};
        }
        const auto places = mapped(path.alongs, [&](double along) { return along / length; });
        return {path.parameters, places, path.alongs, false, length * 0.5};
    }
    // Each link is a quarter turn from the one before, so a closed chain needs an even number.
    const double group = shape.options.closed ? 2 : 1;
    const double links =
        group * std::max(std::round(length / shape.pieces.link_spacing / group), 1.0);
    within("--link", [&] {
        check_vertex_count(links * static_cast<double>(shape.pieces.link.positions.size() + 1));
    });
    const std::vector<double> places = even_places(static_cast<std::size_t>(links) + 1);
    const auto alongs = mapped(places, [&](double place) { return place * length; });
    return {converted(path.alongs, path.parameters, alongs), places, alongs, true, length};
}

std::vector<Frame> ring_frames(const Pose& pose, const Ruler& ruler, const Shape& shape) {
    const RopeOptions& options = shape.options;
    const Spline spline = spline_through(pose, shape);
    const std::vector<Vec3> points =
        mapped(ruler.parameters, [&](double parameter) { return point_at(spline, parameter); });
    const std::vector<double> alongs = arc_lengths(points);
    const std::size_t last = points.size() - 1;
    const auto point_along = [&](double along) {
        const double round = options.closed && alongs[last] > 0
                                 ? std::floor(along / alongs[last]) * alongs[last]
                                 : 0;
        const KeyPosition place = locate(alongs, along - round);
        return mix(points[place.index], points[place.next], place.fraction);
    };
    // Rings that stand square to a line cross where it bends more tightly than their radius. So
    // each is square to a chord of some radii, and leans through such a bend. At a corner it halves
    // the turn.
    const double reach =
        std::min(ruler.has_corners ? 1e-5 : 2 * largest_radius(options), alongs[last] / 4);
    std::vector<Station> stations(points.size());
    for (std::size_t index = 0; index <= last; ++index) {
        const double along = alongs[index];
        Vec3 way = point_along(along + reach) - point_along(along - reach);
        if (!options.link.empty()) {
            way = points[std::min(index + 1, last)] - points[index]; // A link aims at the next.
        }
        if (index == last && !pose.heading.isZero(0)) {
            way = pose.heading;
        }
        const Vec3 before = index > 0 ? stations[index - 1].tangent : Vec3::UnitY();
        stations[index] = {points[index], unit_or(way, before), Vec3::UnitZ(), along};
    }
    orient(stations, pose, shape);
    const bool has_miters = faces(options) && ruler.has_corners && options.link.empty() &&
                            options.profile == RopeProfile::ribbon;
    std::vector<Frame> frames = tabulate(stations.size(), [&](std::size_t index) {
        const Station& station = stations[index];
        double size = 1;
        if (has_miters) {
            const std::size_t leg = std::min(index, last - 1);
            const Vec3 way = unit_or(points[leg + 1] - points[leg], station.tangent);
            size = 1 / std::max(dot(way, station.tangent), 1 / miter_limit);
        }
        return Frame{station.position, station.tangent * size,
                     station.tangent.cross(station.normal) * size};
    });
    frames.back() = options.closed ? frames.front() : frames.back();
    return frames;
}

StripMesh make_rows(const Shape& shape, const Ruler& ruler, const Pose& bind, std::size_t pieces,
                    std::optional<int> max_triangles) {
    std::vector<double> places = ruler.places;
    if (!shape.divides_by_tolerance()) {
        const Polyline path = divide_path(spline_through(bind, shape), shape);
        places = converted(ruler.parameters, ruler.places, path.parameters);
    }
    const bool adapts = !ruler.has_corners && shape.divides_by_tolerance();
    while (true) {
        StripMesh rows = shape.options.link.empty()
                             ? swept_rows(shape, ruler, adapts ? even_places(pieces + 1) : places)
                             : link_rows(shape, ruler);
        bind_rows(rows, shape, ruler);
        const std::size_t triangles = rows.mesh.indices.size() / 3 + 1;
        if (!max_triangles || std::cmp_less_equal(triangles, *max_triangles)) {
            return rows;
        }
        if (!adapts || pieces == 1) {
            fail_for_triangles(*max_triangles, triangles);
        }
        pieces = std::clamp<std::size_t>(pieces * *max_triangles / triangles, 1, pieces - 1);
    }
}

} // namespace trailbake::rope
