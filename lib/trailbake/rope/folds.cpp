#include "trailbake/rope/folds.h"

#include "trailbake/curve/frames.h"

#include <functional>
#include <numeric>
#include <optional>

namespace trailbake::rope {
namespace {

/// In radii: the crease of a turn of 170 degrees. A longer one would smear the texture.
constexpr double longest_crease = 12;

/// The share of its width that a crease must leave a ring. Out of a plane, two edges can seem to
/// cross at a point within the rope. In one, only the chords of a curve cost a little.
constexpr double least_width = 0.96;

/// Metres. Less movement than this is rounding noise.
constexpr double no_advance = 1e-10;

/// The column across the rope from `column`. Ribbons are pairs of columns.
std::size_t opposite_column(std::size_t column, const RopeOptions& options) {
    const auto sides = static_cast<std::size_t>(options.sides);
    return options.profile == RopeProfile::tube ? (column + sides / 2) % sides : column ^ 1U;
}

/// One column's points, with what is needed of their rings.
struct Rail {
    std::vector<Vec3> points;
    std::vector<Vec3> spokes; ///< From the opposite column's points to these.
    std::vector<Vec3> directions;
    std::vector<bool> forward; ///< For each edge.
};

Rail make_rail(const Sweep& sweep, std::size_t column, const std::vector<std::size_t>& order,
               const RopeOptions& options) {
    const std::size_t opposite = opposite_column(column, options);
    Rail rail;
    for (const std::size_t index : order) {
        const Ring& ring = sweep.rings[index];
        if (!rail.points.empty()) {
            const Vec3 edge = ring.points[column] - rail.points.back();
            rail.forward.push_back(edge.dot(ring.direction + rail.directions.back()) > -no_advance);
        }
        rail.points.push_back(ring.points[column]);
        rail.spokes.emplace_back(ring.points[column] - ring.points[opposite]);
        rail.directions.push_back(ring.direction);
    }
    return rail;
}

/// Where two edges cross when seen along `axis`, if they do and are near each other there.
std::optional<Vec3> edge_crossing(const Rail& rail, std::size_t early, std::size_t late,
                                  const Vec3& axis) {
    const Vec3 first = rail.points[early + 1] - rail.points[early];
    const Vec3 second = rail.points[late + 1] - rail.points[late];
    const Vec3 apart = rail.points[late] - rail.points[early];
    const double area = axis.dot(first.cross(second));
    const Vec2 shares = Vec2(axis.dot(apart.cross(second)), axis.dot(apart.cross(first))) / area;
    constexpr double slack = 1e-9;
    if (area == 0 || shares.minCoeff() < -slack || shares.maxCoeff() > 1 + slack) {
        return std::nullopt;
    }
    const Vec3 on_first = rail.points[early] + first * shares.x();
    const Vec3 on_second = rail.points[late] + second * shares.y();
    constexpr double widest_gap = 0.25; // Of the width.
    if (distance(on_first, on_second) > rail.spokes[late].norm() * widest_gap) {
        return std::nullopt;
    }
    return mix(on_first, on_second, 0.5);
}

struct Crease {
    std::size_t kept = 0; ///< How many of the forward edges before the fold remain.
    std::size_t late = 0; ///< The edge after the fold on which the crease lies.
    std::optional<Vec3> point;
};

/// Walks back through the forward edges `before` and on from the edge `after`. Both branches lead
/// toward the inside of the turn, so stepping the one that is behind finds where they cross.
Crease find_crease(const Rail& rail, const std::vector<std::size_t>& before, std::size_t after) {
    const Vec3 fold = mix(rail.points[before.back() + 1], rail.points[after], 0.5);
    const double reach = longest_crease * rail.spokes[after].norm() / 2;
    Vec3 axis = Vec3::Zero();
    for (std::size_t edge = before.back() + 1; edge < after; ++edge) {
        axis += rail.directions[edge].cross(rail.directions[edge + 1]);
    }
    Crease crease{before.size(), after};
    while (crease.kept > 0 && crease.late < rail.forward.size()) {
        const std::size_t early = before[crease.kept - 1];
        if (!rail.forward[crease.late]) {
            ++crease.late;
            continue;
        }
        if (const std::optional<Vec3> point = edge_crossing(rail, early, crease.late, axis)) {
            crease.point = distance(*point, fold) <= reach ? point : std::nullopt;
            break;
        }
        const Vec3 inward = rail.directions[crease.late] - rail.directions[early + 1];
        const bool step_back = inward.dot(rail.points[early] - rail.points[crease.late + 1]) < 0;
        if (distance(rail.points[step_back ? early : crease.late + 1], fold) > reach) {
            break;
        }
        step_back ? --crease.kept : ++crease.late;
    }
    return crease;
}

/// Whether the crease is on the inner side of every ring that would be drawn to it.
bool stays_inside(const Rail& rail, std::size_t first, std::size_t last, const Vec3& point) {
    for (std::size_t index = first; index <= last; ++index) {
        const Vec3& spoke = rail.spokes[index];
        if ((point - rail.points[index]).dot(spoke) < -spoke.squaredNorm() / 2) {
            return false;
        }
    }
    return true;
}

/// Whether each ring from `first` to `last` of a rail stays wide enough when drawn to a point.
using WidthCheck = std::function<bool(std::size_t first, std::size_t last, const Vec3& point)>;

void crease_rail(Rail& rail, const WidthCheck& keeps_width) {
    std::vector<std::size_t> before;
    for (std::size_t edge = 0; edge < rail.forward.size();) {
        if (rail.forward[edge]) {
            before.push_back(edge++);
            continue;
        }
        while (edge < rail.forward.size() && !rail.forward[edge]) {
            ++edge;
        }
        if (before.empty()) {
            continue;
        }
        const Crease crease = find_crease(rail, before, edge);
        if (crease.point &&
            stays_inside(rail, before[crease.kept - 1] + 1, crease.late, *crease.point) &&
            keeps_width(before[crease.kept - 1] + 1, crease.late, *crease.point)) {
            before.resize(crease.kept);
            for (std::size_t index = before.back() + 1; index <= crease.late; ++index) {
                rail.points[index] = *crease.point;
            }
            edge = crease.late;
        } else {
            // Forgetting the edges that were searched keeps the whole pass linear.
            before.clear();
        }
    }
}

/// The rings in order. For a closed rope they start and end with one gap, far from any fold.
std::vector<std::size_t> ring_order(const Sweep& sweep, std::size_t column,
                                    const RopeOptions& options) {
    // Of equal runs, and of two rings equally near a run's middle, rounding must not be the judge.
    constexpr double bias = 1e-3;
    std::vector<std::size_t> order(sweep.rings.size());
    std::iota(order.begin(), order.end(), 0);
    if (!options.closed) {
        return order;
    }
    const Rail rail = make_rail(sweep, column, order, options);
    Span longest;
    Span run;
    for (std::size_t edge = 0; edge < rail.forward.size(); ++edge) {
        run.to = sweep.rings[edge + 1].along;
        run.from = rail.forward[edge] ? run.from : run.to;
        longest = run.length() > longest.length() * (1 + bias) ? run : longest;
    }
    const double middle = mix(longest.from, longest.to, 0.5 - bias);
    const auto next = std::find_if(sweep.rings.begin() + 1, sweep.rings.end() - 1,
                                   [&](const Ring& ring) { return ring.along >= middle; });
    const auto start = static_cast<std::size_t>(next - sweep.rings.begin()) - 1;
    order.push_back(0);
    for (std::size_t index = 0; index < order.size(); ++index) {
        order[index] = (start + index) % (sweep.rings.size() - 1);
    }
    return order;
}

/// The column's points with its loops drawn to creases. `across` is the opposite column as it now
/// stands, since its own creases can have moved it nearer.
std::vector<Vec3> creased_column(const Sweep& sweep, std::size_t column,
                                 const std::vector<Vec3>& across, std::span<const Station> stations,
                                 const RopeOptions& options) {
    const std::vector<std::size_t> order = ring_order(sweep, column, options);
    Rail rail = make_rail(sweep, column, order, options);
    crease_rail(rail, [&](std::size_t first, std::size_t last, const Vec3& point) {
        for (std::size_t index = first; index <= last; ++index) {
            const Station& station = stations[order[index]];
            const double radius = radius_at(options, station.along / stations.back().along);
            // A miter's spoke is longer than the width, and that of an odd-sided tube is shorter.
            const double width = std::min(rail.spokes[index].norm(), 2 * radius);
            const bool dented = options.profile == RopeProfile::tube &&
                                distance(point, station.position) < least_width * radius;
            if (dented || distance(point, across[order[index]]) < least_width * width) {
                return false;
            }
        }
        return true;
    });
    std::vector<Vec3> points(sweep.rings.size());
    const std::size_t skipped = options.closed ? 1 : 0;
    for (std::size_t index = skipped; index + skipped < order.size(); ++index) {
        points[order[index]] = rail.points[index];
    }
    points.back() = options.closed ? points.front() : points.back();
    return points;
}

using Corners = std::array<std::uint32_t, 3>;

/// The triangles of the sweep's whole grid. build_mesh leaves out slivers, which would be cracks.
std::vector<Corners> grid_triangles(const Sweep& sweep) {
    const auto columns = static_cast<std::uint32_t>(sweep.columns.size());
    std::vector<Corners> triangles;
    for (std::uint32_t ring = 1; ring < sweep.rings.size(); ++ring) {
        for (std::uint32_t column = 1; column < columns && sweep.rings[ring].joined; ++column) {
            const std::uint32_t vertex = ring * columns + column;
            const std::uint32_t opposite = vertex - columns - 1;
            if (sweep.columns[column].joined) {
                triangles.insert(triangles.end(), {{opposite, vertex - 1, vertex},
                                                   {opposite, vertex, opposite + 1}});
            }
        }
    }
    return triangles;
}

/// A copy of the vertex with another normal.
std::uint32_t turned_vertex(Mesh& mesh, std::uint32_t vertex, const Vec3& normal) {
    const Vec3 tangent = perpendicular(normal, mesh.tangents[vertex].head<3>());
    const double hand = mesh.tangents[vertex].w();
    mesh.positions.push_back(Vec3(mesh.positions[vertex]));
    mesh.uvs.push_back(Vec2(mesh.uvs[vertex]));
    mesh.normals.push_back(normal);
    mesh.tangents.emplace_back(tangent.x(), tangent.y(), tangent.z(), hand);
    if (!mesh.colors.empty()) {
        mesh.colors.push_back(Vec4(mesh.colors[vertex]));
    }
    return static_cast<std::uint32_t>(mesh.positions.size() - 1);
}

} // namespace

void crease_folds(Sweep& sweep, std::span<const Station> stations, const RopeOptions& options) {
    std::vector<std::vector<Vec3>> columns(sweep.columns.size());
    for (const Ring& ring : sweep.rings) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            columns[column].push_back(ring.points[column]);
        }
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const bool seam = options.profile == RopeProfile::tube && column + 1 == columns.size();
        columns[column] =
            seam ? columns.front()
                 : creased_column(sweep, column, columns[opposite_column(column, options)],
                                  stations, options);
    }
    for (std::size_t index = 0; index < sweep.rings.size(); ++index) {
        for (std::size_t column = 0; column < columns.size(); ++column) {
            sweep.rings[index].points[column] = columns[column][index];
        }
    }
}

Mesh unfolded_mesh(const Sweep& sweep, const Vec3& origin, const RopeOptions& options) {
    // A ribbon's triangle less high than this share of its length covers nothing.
    constexpr double sliver = 1e-6;
    const bool tube = options.profile == RopeProfile::tube;
    Mesh mesh = build_mesh(sweep);
    mesh.indices.clear();
    for (Vec3& point : mesh.positions) {
        point += origin;
    }
    for (Corners corners : grid_triangles(sweep)) {
        // Judged as the file will hold it, where rounding can turn a sliver over.
        const auto written = [&](std::size_t corner) {
            return narrow(mesh.positions[corners[corner]]);
        };
        const Vec3 side = written(1) - written(0);
        const Vec3 other = written(2) - written(0);
        const Vec3 face = side.cross(other);
        const double facing = face.dot(mesh.normals[corners[0]] + mesh.normals[corners[1]] +
                                       mesh.normals[corners[2]]);
        const bool collapsed = side.isZero(0) || other.isZero(0) || side == other;
        if (collapsed ||
            (!tube && facing <= sliver * std::max(side.squaredNorm(), other.squaredNorm()))) {
            continue;
        }
        if (facing <= 0 && !face.isZero(0)) {
            for (std::uint32_t& corner : corners) {
                corner = turned_vertex(mesh, corner, face.normalized());
            }
        }
        mesh.indices.insert(mesh.indices.end(), corners.begin(), corners.end());
    }
    return mesh;
}

} // namespace trailbake::rope
