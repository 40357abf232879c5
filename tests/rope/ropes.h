#pragma once

#include "support/rigs.h"
#include "support/test.h"

#include "trailbake/bake/kinds.h"
#include "trailbake/playback/keys.h"
#include "trailbake/rope/line/lines.h"
#include "trailbake/rope/mesh/sweep.h"
#include "trailbake/rope/rope.h"

#include <numeric>

namespace trailbake::test {

inline std::vector<Vec3> points_from_json(const Json& list) {
    return mapped(list,
                  [](const Json& point) { return Vec3(point.get<std::vector<double>>().data()); });
}

/// A baked rope, with the figures of its metadata.
struct Rope : Effect {
    double length = figures.at("length").get<double>();
    double rest_length = figures.at("rest_length").get<double>();
    double tile_length = figures.at("tile_length").get<double>();
    rope::Edges outline{points_from_json(figures.at("centre_line")),
                        points_from_json(figures.at("left_edge")),
                        points_from_json(figures.at("right_edge"))};
    double stretch = reports.at(0).figures.at("stretch").at("share").get<double>();

    /// In the first clip.
    double error_of(std::string_view name) const {
        const std::vector<ErrorPart>& parts = reports.at(0).parts;
        const auto part = std::ranges::find(parts, name, &ErrorPart::name);
        REQUIRE(part != parts.end());
        return part->measured.distance;
    }
};

struct RopeJob {
    RopeOptions options;
    SmoothOptions smooth;
    PlaybackOptions playback;
    int space = no_node;

    Rope bake(const Rig& rig = {}, std::span<const Clip> clips = {}) const {
        return {bake_rope({rig, space, options, rigging(rig), smooth, playback, MaterialOptions()},
                          clips)};
    }

    /// The simulation itself, in the scene's first clip.
    rope::Strand strand(const Scene& scene) const {
        const rope::Pieces pieces;
        return rope::hung_strand({scene.rig, scene.clips[0], rigging(scene.rig), options, pieces});
    }

    rope::Rigging rigging(const Rig& rig) const {
        return resolve({.kind = Kind::rope, .rope = options}, {.rig = rig}, rest_clip()).rigging;
    }
};

/// Options from the words of their flags.
inline RopeOptions rope_options(const Settings& settings) {
    return read_request({Kind::rope, settings}).job.rope;
}

inline RopeJob rope_through(const std::string& points, double width,
                            SplineKind spline = SplineKind::centripetal) {
    return {{.points = rope_options({{"points", {points}}}).points, .width = width},
            {.spline = spline}};
}

inline RopeJob rope_hung(const std::string& from, const std::string& to, double length) {
    const auto place = [](const std::string& text) {
        return text.empty() ? std::nullopt : rope_options({{"from", {text}}}).hang.from;
    };
    return {{.hang = {.from = place(from), .to = place(to), .length = length}, .width = 0.02}};
}

inline std::string points_text(const std::vector<Vec3>& points, int axes = 3) {
    std::string text;
    for (const Vec3& point : points) {
        text += axes == 3 ? fmt::format("{},{},{} ", point.x(), point.y(), point.z())
                          : fmt::format("{},{} ", point.x(), point.y());
    }
    return text;
}

/// The vertices as an engine shows them.
inline std::vector<Vec3> played(const Rope& rope, double time, std::size_t animation = 0) {
    std::vector<std::uint32_t> vertices(rope.baked.mesh.positions.size());
    std::iota(vertices.begin(), vertices.end(), 0);
    return make_decoder(rope.baked, rope.baked.animations.at(animation),
                        vertices)(time, Affine::Identity());
}

/// The middle of each row of a played ribbon.
inline std::vector<Vec3> played_centres(const Rope& rope, double time, std::size_t animation = 0) {
    const std::vector<Vec3> vertices = played(rope, time, animation);
    std::vector<Vec3> centres;
    for (std::size_t vertex = 0; vertex < vertices.size(); vertex += 2) {
        centres.push_back(mix(vertices[vertex], vertices[vertex + 1], 0.5));
    }
    return centres;
}

// The vertices of a tube with the default 8 sides.
constexpr std::size_t ring_size = 9; ///< The seam's vertex is there twice.
constexpr std::size_t half_ring = 4; ///< From a vertex to the one opposite.
constexpr std::size_t flat_cap_size = 2 * ring_size;

struct TubeFaults {
    int flipped = 0;     ///< Triangles that face the centre line.
    double thinning = 0; ///< The largest share of its width that a ring has lost.
};

/// Of the vertices of a moving tube with 8 sides, and flat caps unless it is closed.
inline TubeFaults tube_faults(const std::vector<Vec3>& vertices, const RopeOptions& options) {
    const std::size_t cap = options.closed ? 0 : flat_cap_size;
    const auto spoke = [&](std::size_t vertex) -> Vec3 {
        const std::size_t ring = vertex - vertex % ring_size;
        return vertices[vertex] - mix(vertices[ring], vertices[ring + half_ring], 0.5);
    };
    TubeFaults faults;
    const auto count_if_flipped = [&](std::size_t first, std::size_t second, std::size_t third) {
        const Vec3 face =
            (vertices[second] - vertices[first]).cross(vertices[third] - vertices[first]);
        const Vec3 outward = (spoke(first) + spoke(second) + spoke(third)).normalized();
        // Two rings in one place differ by the rounding of floats.
        faults.flipped += face.dot(outward) < -1e-6 * options.width ? 1 : 0;
    };
    for (std::size_t vertex = cap + ring_size; vertex + cap < vertices.size(); ++vertex) {
        faults.thinning = worse_of(faults.thinning, 1 - 2 * spoke(vertex).norm() / options.width);
        if (vertex % ring_size > 0) {
            const std::size_t behind = vertex - ring_size;
            count_if_flipped(behind - 1, vertex - 1, vertex);
            count_if_flipped(behind - 1, vertex, behind);
        }
    }
    return faults;
}

inline double distance_to_line(const Vec3& point, const std::vector<Vec3>& line) {
    double nearest = distance(point, line[0]);
    for (std::size_t index = 1; index < line.size(); ++index) {
        nearest = std::min(nearest, distance_to_segment(point, line[index - 1], line[index]));
    }
    return nearest;
}

} // namespace trailbake::test
