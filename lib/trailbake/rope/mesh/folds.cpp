#include "trailbake/rope/mesh/sweep.h"

namespace trailbake::rope {
namespace {

/// In radii: the crease of a turn of 170 degrees. A longer one would smear the texture.
constexpr double longest_crease = 12;

/// In radii: rails that pass this near cross, and a point that moves in by no more stays as wide.
constexpr double crease_slack = 0.04;

/// Metres. Less movement than this is rounding noise.
constexpr double no_advance = 1e-10;

struct RailPoint {
    Vec3 position;
    Vec3 centre;
    Vec3 spoke; ///< From the centre to where the profile put the point.
    Vec3 tangent;
};

/// Indices wrap, for a closed rope. Edge `index` runs from that point to the next.
struct Rail {
    std::vector<RailPoint> points;

    int size() const { return static_cast<int>(points.size()); }
    RailPoint& operator[](int index) { return points[(index + size()) % size()]; }
    Vec3 edge(int index) { return (*this)[index + 1].position - (*this)[index].position; }
    double advance(int index) {
        return dot(edge(index), (*this)[index].tangent + (*this)[index + 1].tangent);
    }
};

/// Whether a point lies on the rope's side of an edge.
bool is_behind(Rail& rail, int point, int edge) {
    const Vec3 outward =
        perpendicular(rail.edge(edge).normalized(), rail[edge].spoke + rail[edge + 1].spoke);
    return dot(rail[point].position - rail[edge].position, outward) < 0;
}

/// Where the edges on either side of the points from `first` to `last` cross, if they do, and if
/// no ring is narrower with its point there.
std::optional<Vec3> crossing_around(Rail& rail, int first, int last) {
    const Vec3 in = rail.edge(first - 1);
    const Vec3 out = rail.edge(last);
    const Vec3 axis = in.cross(out);
    const Vec3 apart = rail[last].position - rail[first - 1].position;
    const double share = axis.isZero(0) ? 1 : dot(apart.cross(out), axis) / axis.squaredNorm();
    const Vec3 crossing = rail[first - 1].position + in * saturate(share);
    const double radius = std::min(rail[first].spoke.norm(), rail[last].spoke.norm());
    bool crosses = distance_to_segment(crossing, rail[last].position, rail[last + 1].position) <=
                   crease_slack * radius;
    for (int index = first; index <= last && crosses; ++index) {
        const RailPoint& point = rail[index];
        crosses = dot(crossing - point.centre, point.spoke.normalized()) >=
                  (1 - crease_slack) * std::min(radius, point.spoke.norm());
    }
    return crosses ? std::optional(crossing) : std::nullopt;
}

/// A loop starts as a backward edge, and takes in each neighbour that runs backward too or lies
/// behind the leg on the loop's other side. What is left on both sides is the rope's surface.
void trim_rail(Rail& rail, bool closed) {
    const int edges = rail.size() - (closed ? 0 : 1);
    int floor = closed ? -edges : 0; // No loop reaches back to this point.
    for (int edge = 0; edge < edges; ++edge) {
        if (rail.advance(edge) > -no_advance) {
            continue;
        }
        const double reach = longest_crease * rail[edge].spoke.norm();
        const auto is_near = [&](int index) {
            return distance(rail[index].position, rail[edge].centre) <= reach;
        };
        int first = edge;
        int last = edge + 1;
        std::optional<Vec3> crossing;
        while (first > floor && last < (closed ? first + edges - 2 : edges) && is_near(first) &&
               is_near(last)) {
            if (rail.advance(first - 1) < no_advance || is_behind(rail, first - 1, last)) {
                --first;
            } else if (rail.advance(last) < no_advance || is_behind(rail, last + 1, first - 1)) {
                ++last;
            } else {
                crossing = crossing_around(rail, first, last);
                break;
            }
        }
        if (!crossing || distance(*crossing, rail[edge].centre) > reach) {
            floor = edge; // Searching this stretch again would only cost time.
            continue;
        }
        for (int index = first; index <= last; ++index) {
            rail[index].position = *crossing;
        }
    }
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

void add_front_face(Mesh& mesh, std::array<std::uint32_t, 3> corners, bool tube) {
    // A ribbon's triangle less high than this share of its length covers nothing.
    constexpr double sliver = 1e-6;
    // Judged as the file will hold it, where rounding can turn a sliver over.
    const Vec3 side = narrow(mesh.positions[corners[1]]) - narrow(mesh.positions[corners[0]]);
    const Vec3 other = narrow(mesh.positions[corners[2]]) - narrow(mesh.positions[corners[0]]);
    const Vec3 face = side.cross(other);
    const double facing =
        dot(face, mesh.normals[corners[0]] + mesh.normals[corners[1]] + mesh.normals[corners[2]]);
    if (tube ? side.isZero(0) || other.isZero(0) || side == other
             : facing <= sliver * std::max(side.squaredNorm(), other.squaredNorm())) {
        return;
    }
    for (const std::uint32_t corner : corners) {
        mesh.indices.push_back(
            facing > 0 || face.isZero(0) ? corner : turned_vertex(mesh, corner, face.normalized()));
    }
}

} // namespace

void trim_loops(Sweep& sweep, std::span<const Station> stations, bool closed) {
    for (std::size_t column = 0; column < sweep.columns.size(); ++column) {
        Rail rail{std::vector<RailPoint>(stations.size() - (closed ? 1 : 0))};
        for (std::size_t ring = 0; ring < rail.points.size(); ++ring) {
            const Vec3& point = sweep.rings[ring].points[column];
            const Station& station = stations[ring];
            rail.points[ring] = {point, station.position, point - station.position,
                                 station.tangent};
        }
        trim_rail(rail, closed);
        for (std::size_t ring = 0; ring < stations.size(); ++ring) {
            sweep.rings[ring].points[column] = rail[static_cast<int>(ring)].position;
        }
    }
}

Mesh front_facing_mesh(const Sweep& sweep, const Vec3& origin, bool tube) {
    Mesh mesh = build_mesh(sweep);
    mesh.indices.clear(); // It has left out slivers, which in a tube would be cracks.
    for (Vec3& point : mesh.positions) {
        point += origin;
    }
    const auto columns = static_cast<std::uint32_t>(sweep.columns.size());
    for (std::uint32_t ring = 1; ring < sweep.rings.size(); ++ring) {
        for (std::uint32_t column = 1; column < columns; ++column) {
            if (sweep.rings[ring].joined && sweep.columns[column].joined) {
                const std::uint32_t vertex = ring * columns + column;
                const std::uint32_t opposite = vertex - columns - 1;
                add_front_face(mesh, {opposite, vertex - 1, vertex}, tube);
                add_front_face(mesh, {opposite, vertex, opposite + 1}, tube);
            }
        }
    }
    return mesh;
}

} // namespace trailbake::rope
