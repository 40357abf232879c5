#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// The weights of the point of a triangle that is nearest to the origin.
Vec3 nearest_weights(const std::array<Vec3, 3>& corners) {
    const Vec3 normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    const Vec3 areas(normal.dot(corners[1].cross(corners[2])),
                     normal.dot(corners[2].cross(corners[0])),
                     normal.dot(corners[0].cross(corners[1])));
    if (areas.minCoeff() > 0 && is_visible(corners[0], corners[1], corners[2])) {
        return areas / areas.sum();
    }
    Vec3 weights = Vec3::UnitX();
    double nearest = std::numeric_limits<double>::infinity();
    for (int from = 0; from < 3; ++from) {
        const int to = (from + 1) % 3;
        const double fraction = nearest_fraction(Vec3::Zero(), corners[from], corners[to]);
        if (const double gap = mix(corners[from], corners[to], fraction).squaredNorm();
            gap < nearest) {
            nearest = gap;
            weights = Vec3::Unit(from) * (1 - fraction) + Vec3::Unit(to) * fraction;
        }
    }
    return weights;
}

/// Calls `visit(triangle, spot, gap)` for each triangle within `radius` until that returns true.
/// It may lower `radius` meanwhile.
template <class Visit>
bool search_outward(const PosedMesh& posed, const Vec3& point, const double& radius,
                    std::size_t start, const Visit& visit) {
    const auto box_gap = [&](std::size_t level, std::size_t node) {
        return node < posed.levels[level].size()
                   ? posed.levels[level][node].squaredExteriorDistance(point)
                   : std::numeric_limits<double>::quiet_NaN(); // Within no radius.
    };
    const auto descend = [&](const auto& self, std::size_t level, std::size_t node) -> bool {
        if (!(box_gap(level, node) <= radius * radius)) {
            return false;
        }
        if (level > 0) {
            const bool second = box_gap(level - 1, 2 * node + 1) < box_gap(level - 1, 2 * node);
            return self(self, level - 1, 2 * node + (second ? 1 : 0)) ||
                   self(self, level - 1, 2 * node + (second ? 0 : 1));
        }
        const Triangle& corners = posed.triangles[node];
        const Spot spot{corners, nearest_weights({posed.positions[corners[0]] - point,
                                                  posed.positions[corners[1]] - point,
                                                  posed.positions[corners[2]] - point})};
        const double gap = distance(value_at(posed.positions, spot), point);
        return gap <= radius && visit(node, spot, gap);
    };
    // On each level, the nodes [from, to) have been searched. The range widens until both ends are
    // even, so that it is a range of whole nodes on the level above.
    std::size_t from = start;
    std::size_t to = start;
    for (std::size_t level = 0; level < posed.levels.size(); ++level, from /= 2, to /= 2) {
        const std::size_t last = to | 1U;
        const std::size_t first = from == 0 ? 0 : (from - 1) / 2 * 2;
        while (to <= last || from > first) {
            if (descend(descend, level, to <= last ? to++ : --from)) {
                return true;
            }
        }
    }
    return false;
}

} // namespace

PosedMesh make_posed_mesh(const Mesh& mesh) {
    PosedMesh posed{&mesh};
    for_triangles(mesh, [&](const Triangle& corners) { posed.triangles.push_back(corners); });
    std::ranges::sort(posed.triangles);
    for (std::size_t count = posed.triangles.size(); count > 0;
         count = count == 1 ? 0 : (count + 1) / 2) {
        posed.levels.emplace_back(count);
    }
    posed.faint.resize(mesh.positions.size());
    set_pose(posed, mesh.positions);
    return posed;
}

void set_pose(PosedMesh& posed, std::vector<Vec3> positions) {
    posed.positions = std::move(positions);
    for (std::size_t index = 0; index < posed.triangles.size(); ++index) {
        const Triangle& corners = posed.triangles[index];
        posed.levels[0][index] = Box(posed.positions[corners[0]])
                                     .extend(posed.positions[corners[1]])
                                     .extend(posed.positions[corners[2]]);
    }
    for (std::size_t level = 1; level < posed.levels.size(); ++level) {
        const std::vector<Box>& below = posed.levels[level - 1];
        for (std::size_t node = 0; node < below.size(); node += 2) {
            posed.levels[level][node / 2] =
                below[node].merged(below[std::min(node + 1, below.size() - 1)]);
        }
    }
}

std::vector<Spot> shown_spots(const PosedMesh& posed) {
    std::vector<Spot> spots;
    std::vector<bool> listed = posed.faint;
    const std::vector<Vec3>& at = posed.positions;
    for (const Triangle& corners : posed.triangles) {
        if (posed.playing && !is_visible(at[corners[0]], at[corners[1]], at[corners[2]])) {
            continue;
        }
        for (std::size_t first = 0; first < 3; ++first) {
            if (!listed[corners[first]]) {
                listed[corners[first]] = true;
                spots.push_back(
                    {{corners[first], corners[(first + 1) % 3], corners[(first + 2) % 3]}});
            }
        }
        if (posed.centres) {
            spots.push_back({corners, Vec3::Constant(1.0 / 3)});
        }
    }
    return spots;
}

double distance_to(const PosedMesh& posed, const Vec3& point, double enough, std::size_t& hint) {
    double nearest = std::numeric_limits<double>::infinity();
    search_outward(posed, point, nearest, hint, [&](std::size_t triangle, const Spot&, double gap) {
        nearest = gap;
        hint = triangle;
        return gap <= enough;
    });
    return nearest;
}

bool any_within(const PosedMesh& posed, const Vec3& point, double radius, std::size_t& hint,
                const std::function<bool(const Spot&)>& accept) {
    return search_outward(posed, point, radius, hint,
                          [&](std::size_t triangle, const Spot& spot, double) {
                              const bool accepted = accept(spot);
                              hint = accepted ? triangle : hint;
                              return accepted;
                          });
}

} // namespace trailbake
