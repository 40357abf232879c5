#include "support/trails.h"

#include "trailbake/anim/edits.h"
#include "trailbake/anim/motion.h"
#include "trailbake/anim/names.h"

namespace trailbake::test {
namespace {

/// The column with this v of each ribbon, from head to tail.
std::vector<std::vector<Vec3>> edges_at(const Result& result, const std::vector<Vec3>& points,
                                        double v = 1) {
    std::vector<std::vector<Vec3>> edges;
    double last_u = HUGE_VAL;
    for (const std::size_t vertex : column_at(result, v)) {
        // Each ribbon starts its u again.
        const double u = result.effect().mesh.uvs[vertex].x();
        if (u < last_u) {
            edges.emplace_back();
        }
        last_u = u;
        edges.back().push_back(points[vertex]);
    }
    return edges;
}

/// The distance to a line, and the index of the nearest segment.
std::pair<double, std::size_t> nearest_on(std::span<const Vec3> line, const Vec3& point) {
    std::pair<double, std::size_t> nearest{HUGE_VAL, 0};
    for (std::size_t at = 0; at + 1 < line.size(); ++at) {
        nearest = std::min(nearest, {distance_to_segment(point, line[at], line[at + 1]), at});
    }
    return nearest;
}

EdgeErrors summarise(double head, std::vector<double> misses) {
    std::ranges::sort(misses);
    return {head, misses.back(), misses[misses.size() * 99 / 100]};
}

} // namespace

Result hero_trail(const std::string& flags) {
    return bake_one(Kind::trail, testdata("hero.glb"), "--blade Sword " + flags);
}

std::vector<std::size_t> column_at(const Result& result, double v, std::string_view name) {
    const std::vector<Vec2>& uvs = result.effect(name).mesh.uvs;
    const std::size_t left_out = result.file.scene.clips.empty() ? 0 : bounds_vertices;
    std::vector<std::size_t> vertices;
    for (std::size_t vertex = 0; vertex + left_out < uvs.size(); ++vertex) {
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
    const Player player = result.player(clip);
    // The nearest point is sought within this share of the lifetime, so that a loop hides nothing.
    constexpr double sought = 0.15;
    // The distance to the segments of `line` whose index is within `reach` of `middle`.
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
    double head = 0;
    std::vector<double> misses;
    for (const double time : time_grid(played, 173)) {
        const std::vector<Vec3> edge =
            edges_at(result, played_positions(result.effect(), player.at(time))).front();
        const auto rows = static_cast<double>(edge.size() - 1);
        if (window.contains(time)) {
            head = worse_of(head, distance(edge.front(), tip(time)));
        }
        // Each row, and the middle between each two.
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
    return summarise(head, std::move(misses));
}

EdgeErrors crescent_errors(const Result& result, const std::function<Vec3(double)>& tip,
                           std::string_view clip, double lifetime) {
    const Json& times = effect_metadata(result).at("windows").at(0);
    const Span window{times[0].get<double>(), times[1].get<double>()};
    const Player player = result.player(clip);
    const double end =
        std::min(window.to + lifetime, effect_metadata(result).at("duration").get<double>());
    double head = 0;
    std::vector<double> misses;
    for (const double time : time_grid({window.from, end}, 173)) {
        const std::vector<Vec3> points = played_positions(result.effect(), player.at(time));
        if (visible_area(result.effect().mesh, points) == 0) {
            continue;
        }
        const std::vector<Vec3> edge = edges_at(result, points).front();
        const double youngest = std::min(time, window.to);
        constexpr double frame = 1.0 / 30;
        const double oldest = std::max(window.from, youngest - lifetime - frame);
        std::vector<Vec3> path{tip(oldest)};
        for (const double birth : time_grid({oldest, youngest}, 960)) {
            path.push_back(tip(birth));
        }
        if (time <= window.to) {
            head = worse_of(head, distance(edge.front(), tip(time)));
        }
        for (const Vec3& point : edge) {
            misses.push_back(nearest_on(path, point).first);
        }
        for (const Vec3& point :
             std::span(path).subspan(nearest_on(path, edge.back()).second + 1)) {
            misses.push_back(nearest_on(edge, point).first);
        }
    }
    return summarise(head, std::move(misses));
}

double worst_fold(const Result& result, std::string_view clip, Span span) {
    const Player player = result.player(clip);
    double worst = 0;
    for (const double time : time_grid(span, 211)) {
        const std::vector<Vec3> points = played_positions(result.effect(), player.at(time));
        const std::vector<std::vector<Vec3>> edges = edges_at(result, points, 1);
        const std::vector<std::vector<Vec3>> bases = edges_at(result, points, 0);
        for (std::size_t lane = 0; lane < edges.size(); ++lane) {
            const std::vector<Vec3>& edge = edges[lane];
            const bool shows = distance(edge[edge.size() / 2], bases[lane][edge.size() / 2]) > 1e-5;
            if (!shows) {
                continue;
            }
            Vec3 heading = Vec3::Zero();
            for (std::size_t row = edge.size() - 1; row > 0; --row) {
                const Vec3 step = edge[row - 1] - edge[row];
                worst = worse_of(worst, -step.dot(heading));
                if (step.norm() > 0.01) {
                    heading = step.normalized();
                }
            }
        }
    }
    return worst;
}

double reported_error(const Result& result, std::string_view part) {
    const Json& error = effect_metadata(result).at("error");
    return (part.empty() ? error : error.at(std::string(part))).at("distance").get<double>();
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
