#include "ropes.h"

#include "trailbake/core/image.h"

#include <map>
#include <random>

using namespace trailbake;
using namespace trailbake::test;

namespace {

constexpr std::array all_splines{SplineKind::none,        SplineKind::centripetal,
                                 SplineKind::catmull_rom, SplineKind::chordal,
                                 SplineKind::bspline,     SplineKind::bezier};

/// Of one triangle.
using Corners = std::array<Vec3, 3>;

std::vector<Corners> triangles_of(const Mesh& mesh) {
    std::vector<Corners> triangles;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        triangles.push_back({mesh.positions.at(mesh.indices[first]),
                             mesh.positions.at(mesh.indices[first + 1]),
                             mesh.positions.at(mesh.indices[first + 2])});
    }
    return triangles;
}

double area_from_above(const Corners& corners) {
    return (corners[1] - corners[0]).cross(corners[2] - corners[0]).z() / 2;
}

/// Requires that every triangle is wound counter-clockwise.
double flat_area(const Rope& rope) {
    double sum = 0;
    double least = 1;
    for (const Corners& triangle : triangles_of(rope.baked.mesh)) {
        sum += area_from_above(triangle);
        least = std::min(least, area_from_above(triangle));
    }
    REQUIRE(least > 0);
    return sum;
}

int layers_at(const std::vector<Corners>& triangles, const Vec3& point) {
    return static_cast<int>(
        std::count_if(triangles.begin(), triangles.end(), [&](const Corners& corners) {
            return area_from_above({corners[0], corners[1], point}) >= 0 &&
                   area_from_above({corners[1], corners[2], point}) >= 0 &&
                   area_from_above({corners[2], corners[0], point}) >= 0;
        }));
}

double farthest_from_centre(const Rope& rope) {
    double farthest = 0;
    for (const Vec3& point : rope.baked.mesh.positions) {
        REQUIRE(point.allFinite());
        farthest = worse_of(farthest, distance_to_line(point, rope.outline.centre));
    }
    return farthest;
}

/// Probes across the middle of each piece of a flat ribbon, and counts the probes that miss it.
int holes_in(const Rope& rope, double radius) {
    const std::vector<Corners> triangles = triangles_of(rope.baked.mesh);
    const std::vector<Vec3>& centre = rope.outline.centre;
    int holes = 0;
    for (std::size_t index = 1; index < centre.size(); ++index) {
        const Vec3 piece = centre[index] - centre[index - 1];
        const Vec3 side = Vec3::UnitZ().cross(piece).normalized() * radius;
        for (const double share : {-0.88, -0.4, 0.3, 0.88}) {
            const Vec3 point = centre[index] - piece * 0.5 + side * share;
            // After a tight turn, this can lie beyond a flat end.
            const bool inside =
                std::min(distance(point, centre.front()), distance(point, centre.back())) > radius;
            if (piece.norm() > 1e-3 && inside && layers_at(triangles, point) == 0) {
                ++holes;
            }
        }
    }
    return holes;
}

double narrowest_of(const Rope& rope) {
    const rope::Edges& outline = rope.outline;
    double narrowest = 1;
    for (std::size_t row = 0; row < outline.centre.size(); ++row) {
        narrowest = std::min(narrowest, distance(outline.left[row], outline.right[row]));
    }
    return narrowest;
}

double volume_of(const Mesh& mesh) {
    double volume = 0;
    for (const Corners& corners : triangles_of(mesh)) {
        volume += corners[0].dot(corners[1].cross(corners[2])) / 6;
    }
    return volume;
}

/// Counts the edges that are not run as often one way as the other. Vertices are welded where they
/// round to the same floats.
std::size_t open_edges(const Mesh& mesh) {
    using Rounded = std::array<float, 3>;
    const auto rounded = [](const Vec3& point) {
        return Rounded{narrow(point.x()), narrow(point.y()), narrow(point.z())};
    };
    std::map<std::pair<Rounded, Rounded>, int> balances;
    for (const Corners& corners : triangles_of(mesh)) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            const Rounded from = rounded(corners[corner]);
            const Rounded to = rounded(corners[(corner + 1) % 3]);
            if (from < to) {
                ++balances[{from, to}];
            } else if (to < from) {
                --balances[{to, from}];
            }
        }
    }
    return std::ranges::count_if(balances, [](const auto& edge) { return edge.second != 0; });
}

/// Triangles that face against their vertices' normals.
int flipped_in(const Mesh& mesh) {
    int flipped = 0;
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        const auto at = [&](std::size_t corner) {
            return narrow(mesh.positions[mesh.indices[first + corner]]);
        };
        Vec3 normal = Vec3::Zero();
        for (std::size_t corner = 0; corner < 3; ++corner) {
            normal += mesh.normals[mesh.indices[first + corner]];
        }
        flipped += (at(1) - at(0)).cross(at(2) - at(0)).dot(normal) < 0 ? 1 : 0;
    }
    return flipped;
}

RopeJob trefoil_tube(const Vec3& shift = Vec3::Zero()) {
    std::vector<Vec3> points;
    for (int step = 0; step < 60; ++step) {
        const double t = 2 * pi * step / 60;
        points.emplace_back(shift + Vec3(std::sin(t) + 2 * std::sin(2 * t),
                                         std::cos(t) - 2 * std::cos(2 * t), -std::sin(3 * t)));
    }
    RopeJob job = rope_through(points_text(points), 0.4);
    job.options.profile = RopeProfile::tube;
    job.options.closed = true;
    job.options.uv = RopeUv::repeat;
    return job;
}

/// Random numbers that are the same everywhere. Draw only one in a statement, since compilers
/// evaluate arguments in different orders.
struct Dice {
    std::mt19937 engine;
    double between(double low, double high) {
        return mix(low, high, static_cast<double>(engine()) * 0x1p-32);
    }
    int below(int count) { return static_cast<int>(engine() % count); }
    Vec3 within(const Vec3& low, const Vec3& high, int axes) {
        Vec3 point = Vec3::Zero();
        for (int axis = 0; axis < axes; ++axis) {
            point[axis] = between(low[axis], high[axis]);
        }
        return point;
    }
};

/// Among its points are repeats, exact reversals and very short steps.
RopeJob random_rope(Dice& dice, int axes) {
    std::vector<Vec3> points{Vec3::Zero(), Vec3(1, 0.1, 0), Vec3(dice.between(0, 2), 1, 0)};
    for (int more = dice.below(7); more > 0; --more) {
        const Vec3 step = dice.within(-Vec3::Ones(), Vec3::Ones(), axes);
        const Vec3 last = points.back();
        const Vec3 before_last = points[points.size() - 2];
        switch (dice.below(8)) {
        case 0:
            points.push_back(last);
            break;
        case 1:
            points.push_back(before_last);
            break;
        case 2:
            points.emplace_back(last + step * 0.05);
            break;
        default:
            points.emplace_back(last + step);
        }
    }
    RopeJob job = rope_through(points_text(points, axes), dice.between(0.02, 0.6));
    job.smooth.spline = all_splines[dice.below(static_cast<int>(all_splines.size()))];
    job.options.join = static_cast<RopeJoin>(dice.below(3));
    job.options.closed = dice.below(4) == 0;
    if (dice.below(3) == 0) {
        job.smooth.segment_length = dice.between(0.03, 0.5);
    }
    return job;
}

} // namespace

TEST_CASE("a closed tube has no seam, an even twist and whole tiles", "[rope]") {
    const Rope rope = trefoil_tube().bake();
    const Mesh& mesh = rope.baked.mesh;
    const std::size_t last = mesh.positions.size() - ring_size;
    for (std::size_t column = 0; column < ring_size; ++column) {
        CHECK(distance(mesh.positions[column], mesh.positions[last + column]) < 1e-9);
        CHECK(distance(mesh.normals[column], mesh.normals[last + column]) < 1e-9);
    }
    CHECK(std::abs(mesh.uvs.back().x() - std::round(rope.length / (0.4 * pi))) < 1e-9);

    std::vector<double> twists;
    for (std::size_t ring = ring_size; ring <= last; ring += ring_size) {
        const Vec3 from = mesh.tangents[ring - ring_size].head<3>();
        const Vec3 to = mesh.tangents[ring].head<3>();
        const double roll = roll_between(
            to, rotation_between(from, to) * mesh.normals[ring - ring_size], mesh.normals[ring]);
        twists.push_back(
            roll / ((mesh.uvs[ring].x() - mesh.uvs[ring - ring_size].x()) * rope.tile_length));
    }
    const auto [least, most] = std::minmax_element(twists.begin(), twists.end());
    CHECK(std::abs(*least) > 0.05);
    CHECK(*most - *least < 0.01);
}

TEST_CASE("a reversal is finite and has no spike", "[rope]") {
    for (const SplineKind spline : all_splines) {
        for (const char* points : {"0,0 1,0 1,0 0,0", "0,0 1,0 0,0.02"}) {
            const Rope rope = rope_through(points, 0.2, spline).bake();
            INFO(points << ", spline " << static_cast<int>(spline));
            CHECK(farthest_from_centre(rope) < 0.11);
            // Both legs keep their whole width.
            CHECK(flat_area(rope) > 0.99 * 0.2 * rope.length);
        }
    }
}

TEST_CASE("too few different points are an error", "[rope]") {
    CHECK_ERROR(rope_through("1,1 1,1 1,1 1,1 1,1", 0.2).bake(), "at least 2 different points");
    RopeJob closed = rope_through("0,0 1,0 0,0", 0.2);
    closed.options.closed = true;
    CHECK_ERROR(closed.bake(), "at least 3 different points");
}

TEST_CASE("each join covers its own area once", "[rope]") {
    for (const double degrees : {20.0, 90.0, -90.0, 120.0, 150.0, 165.0}) {
        for (const double piece : {10.0, 0.07}) {
            const double turn = std::abs(degrees) * pi / 180;
            const Vec3 end(2 + 2 * std::cos(turn), 2 * std::sin(degrees * pi / 180), 0);
            RopeJob job = rope_through(points_text({Vec3::Zero(), Vec3(2, 0, 0), end}, 2), 0.4,
                                       SplineKind::none);
            job.smooth.segment_length = piece;
            job.smooth.tolerance = 1e-5;
            const double legs = 1.6 - 0.04 * std::tan(turn / 2);
            INFO(degrees << " degrees in pieces of " << piece);
            job.options.join = RopeJoin::round;
            CHECK(std::abs(flat_area(job.bake()) - (legs + 0.02 * turn)) < 1e-5);
            if (turn < 2.1) {
                job.options.join = RopeJoin::miter;
                CHECK(std::abs(flat_area(job.bake()) - 1.6) < 1e-9);
                job.options.join = RopeJoin::bevel;
                CHECK(std::abs(flat_area(job.bake()) - (legs + 0.02 * std::sin(turn))) < 1e-9);
            }
        }
    }
    CHECK(std::abs(flat_area(rope_through("0,0 1,0 1,1", 0.4, SplineKind::none).bake()) - 0.8) <
          1e-9);
}

TEST_CASE("a closed square is joined at its first corner too", "[rope]") {
    RopeJob job = rope_through("0,0 1,0 1,1 0,1", 0.4, SplineKind::none);
    job.options.closed = true;
    job.smooth.segment_length = 0.1;
    CHECK(std::abs(flat_area(job.bake()) - 1.6) < 1e-9);
    job.options.join = RopeJoin::bevel;
    CHECK(std::abs(flat_area(job.bake()) - (1.6 - 4 * 0.02)) < 1e-9);
}

TEST_CASE("a curve tighter than the half-width does not fold", "[rope]") {
    const Rope rope = rope_through("0,0 0.9,0 1,0.02 1.02,0.12 0.9,1.2", 0.6).bake();
    const auto triangles = triangles_of(rope.baked.mesh);
    Dice dice{std::mt19937(1)};
    for (int trial = 0; trial < 1000; ++trial) {
        const Vec3 point = dice.within({0.3, -0.5, 0}, {1.5, 0.8, 0}, 2);
        const double away = distance_to_line(point, rope.outline.centre);
        if (std::abs(away - 0.3) > 0.005) {
            REQUIRE(layers_at(triangles, point) == (away < 0.3 ? 1 : 0));
        }
    }
}

TEST_CASE("a rope that is moved gives the same mesh, moved", "[rope]") {
    const Vec3 shift(100, 50, 0);
    const auto check = [&](const RopeJob& here, const RopeJob& there) {
        const Mesh first = here.bake().baked.mesh;
        const Mesh second = there.bake().baked.mesh;
        CHECK(farthest_apart(
                  rope::transformed(to_matrix({shift}), rope::Pose{first.positions}).points,
                  second.positions) < 1e-7);
        CHECK(first.indices == second.indices);
    };
    check(trefoil_tube(), trefoil_tube(shift));
    check(rope_through("0,0 1,0 1,1 3,0.5", 0.4),
          rope_through("100,50 101,50 101,51 103,50.5", 0.4));
    check(rope_through("0,0 1,0 0,0.02", 0.4), rope_through("100,50 101,50 100,50.02", 0.4));
    check(rope_hung("0,0", "1,0.2", 1.5), rope_hung("100,50", "101,50.2", 1.5));
}

TEST_CASE("a rope ends on its last point, which is not doubled", "[rope]") {
    RopeJob job = rope_through("0,0 25,0", 1);
    job.smooth.segment_length = 10;
    const Rope rope = job.bake();
    CHECK(farthest_apart(rope.outline.centre,
                         {{0, 0, 0}, {25.0 / 3, 0, 0}, {50.0 / 3, 0, 0}, {25, 0, 0}}) < 1e-9);
    CHECK(rope.baked.mesh.positions.size() == 8);
    CHECK(rope.outline.left[0].y() == 0.5);
    // The top of a picture, v = 0, is on the +Y side.
    CHECK(rope.baked.mesh.positions[1].y() == 0.5);
    CHECK(rope.baked.mesh.uvs[1] == Vec2(0, 0));
    CHECK(distance(rope.baked.mesh.normals[1].cross(rope.baked.mesh.tangents[1].head<3>()) *
                       rope.baked.mesh.tangents[1].w(),
                   Vec3::UnitY()) < 1e-9);
}

TEST_CASE("split tiles meet at their exact distances", "[rope]") {
    RopeJob job = rope_through("0,0 0.6,0 1,0", 0.1);
    job.options.uv = RopeUv::repeat;
    job.options.tile_length = 0.3;
    job.options.split_tiles = true;
    const Rope rope = job.bake();
    const std::vector<double> xs{0, 0.3, 0.3, 0.6, 0.6, 0.9, 0.9, 1};
    const std::vector<double> us{0, 1, 0, 1, 0, 1, 0, 1.0 / 3};
    REQUIRE(rope.baked.mesh.positions.size() == 2 * xs.size());
    for (std::size_t row = 0; row < xs.size(); ++row) {
        CHECK(std::abs(rope.baked.mesh.positions[2 * row].x() - xs[row]) < 1e-9);
        CHECK(std::abs(rope.baked.mesh.uvs[2 * row].x() - us[row]) < 1e-9);
    }
    CHECK(std::abs(flat_area(rope) - 0.1) < 1e-9);
}

TEST_CASE("a tile keeps the texture's proportions", "[rope]") {
    const Scratch scratch;
    RopeJob job = rope_through("0,0 6,0", 0.5);
    job.options.uv = RopeUv::repeat;
    job.options.texture = scratch.write("wide.png", encode_png(blank_image(8, 2)));
    const Rope rope = job.bake();
    CHECK(rope.baked.mesh.uvs.back().x() == 3);
    CHECK(rope.baked.material.repeats);
}

TEST_CASE("a capped tube encloses its volume", "[rope]") {
    RopeJob job = rope_through("1,1,1 1,3,1 1,3,3", 0.4, SplineKind::none);
    job.options.profile = RopeProfile::tube;
    job.options.sides = 64;
    const double cylinder = pi * 0.04 * 4;
    CHECK(std::abs(volume_of(job.bake().baked.mesh) / cylinder - 1) < 0.003);
    job.smooth.segment_length = 0.05;
    CHECK(std::abs(volume_of(job.bake().baked.mesh) / cylinder - 1) < 0.003);
    job.options.cap = RopeCap::round;
    CHECK(std::abs(volume_of(job.bake().baked.mesh) / (cylinder + 4 * pi * 0.008 / 3) - 1) < 0.003);
}

TEST_CASE("width and colour follow their curves between the points", "[rope]") {
    RopeJob job = rope_through("0,0 2,0", 0.4);
    job.options.width_curve = {{0, 0.3, 1}, {0, 1, 0}};
    job.options.gradient = {{0, 1}, {Color(1, 0, 0, 1), Color(0, 0, 1, 0)}};
    const Rope rope = job.bake();
    CHECK(std::abs(flat_area(rope) - 0.4) < 1e-9);
    CHECK(rope.baked.material.alpha == AlphaMode::blend);
    for (std::size_t vertex = 0; vertex < rope.baked.mesh.positions.size(); ++vertex) {
        CHECK(std::abs(rope.baked.mesh.colors[vertex].w() -
                       (1 - rope.baked.mesh.positions[vertex].x() / 2)) < 1e-9);
    }
}

TEST_CASE("a ribbon lies in its plane, or stays level when it faces up", "[rope]") {
    RopeJob plan = rope_through("0,0 1,2 3,2", 0.2);
    plan.options.plane = RopePlane::xz;
    const Rope flat = plan.bake();
    CHECK(flat.outline.centre.back() == Vec3(3, 0, 2));
    CHECK(flat.baked.bounds.sizes().y() < 1e-12);
    CHECK(distance(flat.baked.mesh.normals[0], Vec3::UnitY()) < 1e-9);

    RopeJob road = rope_through("0,0,0 2,1,0 2,2,2 0,3,2", 0.2);
    road.options.facing = Vec3::UnitY();
    const rope::Edges outline = road.bake().outline;
    for (std::size_t row = 0; row < outline.centre.size(); ++row) {
        CHECK(std::abs(outline.left[row].y() - outline.right[row].y()) < 1e-9);
    }
}

TEST_CASE("noise follows its seed, keeps the ends and reaches its amplitude", "[rope]") {
    RopeJob job = rope_through("0,0 4,0", 0.02);
    job.options.noise.amplitude = 0.3;
    const std::vector<Vec3> bolt = job.bake().outline.centre;
    CHECK(bolt.front().norm() + distance(bolt.back(), Vec3(4, 0, 0)) < 1e-9);
    const Box box = bounds_of(bolt);
    CHECK(std::abs(std::max(box.max().y(), -box.min().y()) - 0.3) < 1e-9);
    CHECK(box.sizes().z() < 1e-12);
    CHECK(job.bake().outline.centre == bolt);
    job.options.noise.seed = 1;
    CHECK(job.bake().outline.centre != bolt);
}

TEST_CASE("a bevel beside a very tight curve leaves no notch", "[rope]") {
    for (const SplineKind spline : all_splines) {
        for (const auto& [points, width] :
             {std::pair{"0,0 1,0.1 0.005165,1 0.989134,1.230509 0.983935,1.224061 1.73019,0.638161",
                        0.457425},
              std::pair{"0,0 1,0.1 0.778919,1 0.767602,0.96299 0.778919,1 1.483268,1.27804",
                        0.579271}}) {
            RopeJob job = rope_through(points, width, spline);
            job.options.join = RopeJoin::bevel;
            INFO(points_text(std::get<PointFrames>(*job.options.points).frames[0])
                 << ", spline " << static_cast<int>(spline));
            CHECK(holes_in(job.bake(), width / 2) == 0);
        }
    }
}

TEST_CASE("a crease does not narrow a rope that turns out of its plane", "[rope]") {
    for (const SplineKind spline : all_splines) {
        for (const auto& [points, width] :
             {std::pair{"0,0,0 1,0.1,0 1.451339,1,0 2.395536,1.916672,0.569873 "
                        "2.399895,1.885498,0.604971 2.975132,1.482311,1.460843",
                        0.534401},
              std::pair{"0,0,0 1,0.1,0 1.183052,1,0 0.24491,0.446646,-0.750756 1.183052,1,0 "
                        "1.227243,0.953031,-0.022536 1.184822,0.919283,-0.044859 "
                        "2.156875,1.509692,-0.496155",
                        0.422964}}) {
            RopeJob job = rope_through(points, width, spline);
            job.smooth.tolerance = 0.004;
            for (const RopeProfile profile :
                 {RopeProfile::ribbon, RopeProfile::cross, RopeProfile::tube}) {
                job.options.profile = profile;
                INFO("width " << job.options.width << ", spline " << static_cast<int>(spline)
                              << ", profile " << static_cast<int>(profile));
                CHECK(narrowest_of(job.bake()) > 0.95 * job.options.width);
            }
        }
    }
}

TEST_CASE("a miter skews the texture only near its corner", "[rope]") {
    const Mesh mesh = rope_through("0,0 1,0 1,1", 0.4, SplineKind::none).bake().baked.mesh;
    // The second ring is square to the first leg and past its middle, so u is true up to there.
    for (std::size_t vertex = 2; vertex < 4; ++vertex) {
        CHECK(mesh.positions[vertex].x() > 0.5);
        CHECK(std::abs(mesh.uvs[vertex].x() - mesh.positions[vertex].x() / 2) < 1e-9);
    }
}

TEST_CASE("random flat ribbons have no flip, spike or hole", "[rope]") {
    Dice dice{std::mt19937(2)};
    for (int trial = 0; trial < 150; ++trial) {
        const RopeJob job = random_rope(dice, 2);
        INFO("trial " << trial << ": "
                      << points_text(std::get<PointFrames>(*job.options.points).frames[0])
                      << " width " << job.options.width);
        const Rope rope = job.bake();
        const double radius = job.options.width / 2;
        CHECK(flat_area(rope) > 0);
        CHECK(farthest_from_centre(rope) < 2.001 * radius);
        CHECK(holes_in(rope, radius) == 0);
        CHECK(narrowest_of(rope) > 0.95 * job.options.width);
    }
}

TEST_CASE("random ropes in 3D are finite, well indexed and as wide as stated", "[rope]") {
    Dice dice{std::mt19937(3)};
    for (int trial = 0; trial < 60; ++trial) {
        RopeJob job = random_rope(dice, 3);
        job.options.profile = static_cast<RopeProfile>(dice.below(3));
        job.options.cap = static_cast<RopeCap>(dice.below(3));
        job.options.sides = 3 + dice.below(6);
        job.smooth.tolerance = 0.004;
        INFO("trial " << trial << ": "
                      << points_text(std::get<PointFrames>(*job.options.points).frames[0]));
        const Rope rope = job.bake();
        const Mesh& mesh = rope.baked.mesh;
        CHECK(!triangles_of(mesh).empty());
        CHECK(farthest_from_centre(rope) < 1.001 * job.options.width);
        double worst_frame = 0;
        for (std::size_t vertex = 0; vertex < mesh.positions.size(); ++vertex) {
            const Vec3 tangent = mesh.tangents[vertex].head<3>();
            worst_frame =
                worse_of(worst_frame, std::abs(mesh.normals[vertex].cross(tangent).norm() - 1));
        }
        CHECK(worst_frame < 1e-6);
        CHECK(narrowest_of(rope) > 0.95 * job.options.width);
    }
}

TEST_CASE("on harsh paths no triangle is flipped, and every capped tube is closed", "[rope]") {
    std::vector<RopeJob> jobs{rope_through("0,0,0 0,0,1 1,0,1 1,1,1", 0.3),
                              rope_through("0,0.9,0.6 0.7,0.3,0.5 0.3,0.6,0.6", 0.3)};
    for (RopeJob& job : jobs) {
        job.options.profile = RopeProfile::tube;
    }
    Dice dice{std::mt19937(4)};
    for (int trial = 0; trial < 300; ++trial) {
        RopeJob& job = jobs.emplace_back(random_rope(dice, trial % 5 == 0 ? 2 : 3));
        // Four in six are tubes.
        job.options.profile = static_cast<RopeProfile>(std::min(dice.below(6), 2));
        job.options.cap = static_cast<RopeCap>(dice.below(2));
        job.options.sides = 3 + dice.below(6);
        job.smooth.tolerance = 0.004;
    }
    for (const RopeJob& job : jobs) {
        INFO("job " << &job - jobs.data());
        const Rope rope = job.bake();
        CHECK((job.options.profile != RopeProfile::tube || open_edges(rope.baked.mesh) == 0));
        CHECK(flipped_in(rope.baked.mesh) == 0);
        CHECK(narrowest_of(rope) > 0.95 * job.options.width);
    }
}

TEST_CASE("a moving tube on a harsh path stays closed, and reports how thin it gets",
          "[rope][slow]") {
    Dice dice{std::mt19937(5)};
    for (int trial = 0; trial < 40; ++trial) {
        RopeJob job = random_rope(dice, trial % 4 == 0 ? 2 : 3);
        auto& points = std::get<PointFrames>(*job.options.points);
        points.times = {0, 0.1};
        points.frames.push_back(points.frames[0]);
        for (Vec3& point : points.frames[1]) {
            point += dice.within(Vec3::Constant(-0.3), Vec3::Constant(0.3), points.flat ? 2 : 3);
        }
        job.options.profile = RopeProfile::tube;
        job.options.join = RopeJoin::miter;
        job.options.width /= 3;
        job.smooth.tolerance = 0.004;
        job.smooth.rate = 30;
        job.playback.form = trial % 3 == 0 ? Playback::morph : Playback::skinned;
        const Rope rope = job.bake();
        for (const double time : time_grid({0, 0.1}, 30)) {
            INFO("trial " << trial << " at " << time);
            Mesh mesh = rope.baked.mesh;
            mesh.positions = played(rope, time);
            CHECK(open_edges(mesh) == 0);
            const TubeFaults faults = tube_faults(mesh.positions, job.options);
            CHECK(faults.thinning < rope.error_of("width") + 0.01);
        }
    }
}

TEST_CASE("a moving tube does not fold in a bend that is wider than it", "[rope]") {
    for (const Playback form : {Playback::skinned, Playback::morph}) {
        // A straight line that bends into a U, whose legs are three widths apart.
        RopeJob job = rope_through("0,0 0.5,0 0.65,0.01 0.8,0 1.3,0", 0.1);
        auto& points = std::get<PointFrames>(*job.options.points);
        points.times = {0, 0.5};
        points.frames.push_back(
            {{0.5, 0.5, 0}, {0.5, 0, 0}, {0.65, -0.15, 0}, {0.8, 0, 0}, {0.8, 0.5, 0}});
        job.options.profile = RopeProfile::tube;
        job.playback.form = form;
        const Rope rope = job.bake();
        for (const double time : time_grid({0, 0.5}, 47)) {
            const TubeFaults faults = tube_faults(played(rope, time), job.options);
            CHECK(faults.flipped == 0);
            CHECK(faults.thinning < 0.12);
        }
    }
}

TEST_CASE("a static rope's error bounds its distance from a circle, edges too", "[rope]") {
    std::vector<Vec3> circle;
    circle.reserve(360);
    for (int degrees = 0; degrees < 360; ++degrees) {
        circle.emplace_back(std::cos(degrees * pi / 180), std::sin(degrees * pi / 180), 0);
    }
    RopeJob job = rope_through(points_text(circle, 2), 0.8);
    job.options.closed = true;
    for (const int triangles : {40, 100, 400}) {
        job.playback.max_triangles = triangles;
        const Rope rope = job.bake();
        CHECK(rope.baked.mesh.indices.size() / 3 <= static_cast<std::size_t>(triangles));
        double worst = 0;
        for (const Vec3& point : circle) {
            worst = worse_of(worst, distance_to_line(point * 1.4, rope.outline.right));
        }
        // A static rope reports only the error of its edges, so no other part can raise this bound.
        REQUIRE(rope.reports.at(0).parts.empty());
        CHECK(worst < 1.1 * rope.reports[0].error.distance);
        CHECK(worst > 0.5 * rope.reports[0].error.distance);
    }
}

TEST_CASE("a column of widths gives each point its own", "[rope]") {
    const Scratch scratch;
    for (const char* text :
         {"X;Y;Width (cm)\n0;0;20\n1;0;60\n1;0;60\n3;0;40\n",
          R"([{"x":0,"y":0,"width":0.2},{"x":1,"y":0,"width":0.6},{"x":3,"y":0,"Width":0.4}])"}) {
        RopeJob job{{.points = scratch.write("points.txt", text)}};
        CHECK(std::abs(flat_area(job.bake()) - (0.4 + 1)) < 1e-6);
        job.options.width = 1;
        CHECK_ERROR(job.bake(), "have no effect on points that have widths");
    }
}
