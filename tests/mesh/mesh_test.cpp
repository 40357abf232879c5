#include "support/test.h"
#include "trailbake/mesh/mesh.h"

namespace trailbake::test {

TEST_CASE("A sweep's triangles face one way, and leave out breaks and slivers", "[mesh]") {
    const auto ring = [](double x, double height, bool joined) {
        return Ring{.points = {{x, 0, 0}, {x, height, 0}}, .u = x, .joined = joined};
    };
    // A square, a gap, and a wedge that closes to a point.
    const Mesh mesh = build_mesh(
        {{{0}, {1}}, {ring(0, 1, true), ring(1, 1, true), ring(5, 1, false), ring(7, 0, true)}});
    REQUIRE(mesh.indices.size() == 9);
    double area = 0;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        const Vec3& corner = mesh.positions[mesh.indices[first]];
        const Vec3 side = mesh.positions[mesh.indices[first + 1]] - corner;
        area += side.cross(mesh.positions[mesh.indices[first + 2]] - corner).z() / 2;
    }
    CHECK(area == 2);
    CHECK(mesh.uvs[5] == Vec2(5, 1));
    CHECK(mesh.colors.empty());
}

TEST_CASE("A mesh of too many vertices is refused", "[mesh]") {
    CHECK_ERROR(check_vertex_count(1e7), "past the limit");
}

} // namespace trailbake::test
