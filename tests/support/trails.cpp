#include "support/trails.h"

#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"

namespace trailbake::test {

Json hand_rig(const std::vector<TestChannel>& channels) {
    return make_gltf(R"([{"name": "root", "children": [1]}, {"name": "hand"}])", {{"a", channels}});
}

Json sliding_rig(double speed) {
    return hand_rig({{1, "translation", {0, 1}, {0, 0, 0, speed, 0, 0}}});
}

Json turning_rig(double degrees, double seconds) {
    const int intervals = static_cast<int>(std::ceil(degrees / 90));
    std::vector<double> times;
    std::vector<double> angles;
    for (int key = 0; key <= intervals; ++key) {
        times.push_back(seconds * key / intervals);
        angles.push_back(degrees * key / intervals);
    }
    return hand_rig({{1, "rotation", times, turns({0, 0, 1}, angles)}});
}

std::vector<std::size_t> column_at(const Result& result, double v, std::string_view name) {
    const std::vector<Vec2>& uvs = result.effect(name).mesh.uvs;
    const std::size_t bounds = result.file.scene.clips.empty() ? 0 : 3;
    std::vector<std::size_t> vertices;
    for (std::size_t vertex = 0; vertex + bounds < uvs.size(); ++vertex) {
        if (uvs[vertex].y() == v) {
            vertices.push_back(vertex);
        }
    }
    return vertices;
}

Box visible_box(const Result& result, double time, std::string_view clip) {
    const std::vector<Vec3> points = result.at(time, clip);
    Box box;
    for_visible_triangles(result.effect().mesh, points, [&](const auto& corners) {
        box.extend(points[corners[0]]).extend(points[corners[1]]).extend(points[corners[2]]);
    });
    return box;
}

double visible_area_at(const Result& result, double time, std::string_view clip,
                       std::string_view name) {
    return visible_area(result.effect(name).mesh, result.at(time, clip, name));
}

EdgeErrors edge_errors(const Result& result, const std::function<Vec3(double)>& tip, Span played,
                       std::string_view clip, double lifetime) {
    constexpr double path_rate = 1920;
    constexpr int reach = 40;
    std::vector<Vec3> path;
    for (int step = 0; step <= played.to * path_rate + reach + 1; ++step) {
        path.push_back(tip(step / path_rate));
    }
    const std::vector<Clip>& clips = result.file.scene.clips;
    const Primitive& part = result.effect();
    const Player player =
        make_player(result.file, part, clip.empty() ? 0 : &find_clip(clips, clip) - clips.data());
    const std::vector<std::size_t> edge = column_at(result, 1);
    EdgeErrors errors;
    std::vector<double> misses;
    for (const double time : time_grid(played, 173)) {
        const std::vector<Vec3> points = played_positions(part, player.at(time));
        errors.head = std::max(errors.head, distance(points[edge.front()], tip(time)));
        for (const std::size_t vertex : edge) {
            const double birth = std::max(time - part.mesh.uvs[vertex].x() * lifetime, 0.0);
            const auto middle = static_cast<int>(birth * path_rate);
            double miss = 1e9;
            for (int step = std::max(middle - reach, 0); step < middle + reach; ++step) {
                miss =
                    std::min(miss, distance_to_segment(points[vertex], path[step], path[step + 1]));
            }
            misses.push_back(miss);
        }
    }
    std::sort(misses.begin(), misses.end());
    errors.worst = misses.back();
    errors.percentile_99 = misses[misses.size() * 99 / 100];
    return errors;
}

std::function<Vec3(double)> point_path(const Scene& scene, std::string_view clip,
                                       std::string_view bone, const Vec3& point) {
    const Motion motion =
        make_motion(scene.rig, find_clip(scene.clips, clip), {find_node(scene.rig, bone)});
    return [motion, point](double time) -> Vec3 { return motion.at(time).front() * point; };
}

} // namespace trailbake::test
