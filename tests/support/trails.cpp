#include "support/trails.h"

#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"
#include "trailbake/anim/resample.h"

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
                       std::string_view clip, double lifetime, Span window) {
    constexpr double path_rate = 960;
    std::vector<Vec3> path;
    for (int step = 0; step <= played.to * path_rate + 2; ++step) {
        path.push_back(tip(std::clamp(step / path_rate, window.from, window.to)));
    }
    const std::vector<Clip>& clips = result.file.scene.clips;
    const Primitive& part = result.effect();
    const Player player =
        make_player(result.file, part, clip.empty() ? 0 : &find_clip(clips, clip) - clips.data());
    const std::vector<std::size_t> column = column_at(result, 1);
    // The nearest point is sought within this share of the lifetime, so that a loop hides nothing.
    constexpr double sought = 0.15;
    const auto to_line = [](const Vec3& point, const std::vector<Vec3>& line, double middle,
                            double reach) {
        const auto last = static_cast<double>(line.size() - 2);
        double miss = 1e9;
        for (auto at = static_cast<std::size_t>(std::clamp(middle - reach, 0.0, last));
             static_cast<double>(at) <= std::min(std::max(middle + reach, 0.0), last); ++at) {
            miss = std::min(miss, distance_to_segment(point, line[at], line[at + 1]));
        }
        return miss;
    };
    EdgeErrors errors;
    std::vector<double> misses;
    for (const double time : time_grid(played, 173)) {
        const std::vector<Vec3> points = played_positions(part, player.at(time));
        std::vector<Vec3> edge(column.size());
        std::transform(column.begin(), column.end(), edge.begin(),
                       [&](std::size_t vertex) { return points[vertex]; });
        const auto rows = static_cast<double>(edge.size() - 1);
        errors.head =
            std::max(errors.head, window.contains(time) ? distance(edge.front(), tip(time)) : 0);
        for (std::size_t half = 0; half + 1 < 2 * edge.size(); ++half) {
            const double age = static_cast<double>(half) / 2 / rows;
            const double birth = time - age * lifetime;
            if (!window.contains(birth)) {
                continue;
            }
            const Vec3 drawn = mix(edge[half / 2], edge[(half + 1) / 2], 0.5);
            misses.push_back(
                to_line(drawn, path, birth * path_rate, sought * lifetime * path_rate));
            // The oldest tenth, which has faded, may lie further along the path than it should.
            if (age < 0.9) {
                misses.push_back(
                    to_line(path[static_cast<std::size_t>(std::ceil(birth * path_rate - 0.999))],
                            edge, age * rows, sought * rows));
            }
        }
    }
    std::sort(misses.begin(), misses.end());
    errors.worst = misses.back();
    errors.percentile_99 = misses[misses.size() * 99 / 100];
    return errors;
}

Result resampled(Result result, double rate) {
    for (Clip& clip : result.file.scene.clips) {
        clip = resample(clip, rate);
    }
    return result;
}

const Json& effect_metadata(const Result& result) {
    const Json& file = result.metadata();
    return file.contains("effects") ? file.at("effects").front() : file;
}

std::function<Vec3(double)> point_path(const Scene& scene, std::string_view clip,
                                       std::string_view bone, const Vec3& point) {
    const Motion motion =
        make_motion(scene.rig, find_clip(scene.clips, clip), {find_node(scene.rig, bone)});
    return [motion, point](double time) -> Vec3 { return motion.at(time).front() * point; };
}

} // namespace trailbake::test
