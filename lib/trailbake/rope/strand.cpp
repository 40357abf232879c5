#include "trailbake/rope/strand.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/curve/frames.h"

namespace trailbake::rope {
namespace {

/// Hz. Even a cracking whip turns only a little between such samples.
constexpr double roll_rate = 480;

std::vector<Station> stations_on(const Pose& pose, const Vec3& normal) {
    const std::vector<Vec3>& points = pose.points;
    std::vector<Station> stations(points.size());
    Vec3 tangent = Vec3::UnitX();
    for (std::size_t index = 0; index < points.size(); ++index) {
        const Vec3& before = points[index > 0 ? index - 1 : 0];
        tangent = unit_or(points[std::min(index + 1, points.size() - 1)] - before, tangent);
        stations[index] = {points[index], tangent};
    }
    minimise_rotation(stations, normal);
    return stations;
}

/// The frames of `pose` that differ least, on average, from those of the moment before.
std::vector<Station> follow(const std::vector<Station>& before, const Pose& pose) {
    std::vector<Station> stations = stations_on(pose, before[0].normal);
    Vec2 roll = Vec2::Zero();
    for (std::size_t index = 0; index < stations.size(); ++index) {
        const Station& station = stations[index];
        const Vec3 wanted =
            rotation_between(before[index].tangent, station.tangent) * before[index].normal;
        roll += Vec2(station.normal.dot(wanted), station.tangent.cross(station.normal).dot(wanted));
    }
    for (Station& station : stations) {
        station.normal =
            unit_or(station.normal * roll.x() + station.tangent.cross(station.normal) * roll.y(),
                    station.normal);
    }
    return stations;
}

} // namespace

Pose transformed(const Affine& matrix, Pose pose) {
    for (Vec3& point : pose.points) {
        point = matrix * point;
    }
    pose.normal = unit_or(matrix.linear() * pose.normal, pose.normal);
    return pose;
}

Strand changed(Strand strand, std::function<Pose(Pose pose, double time)> change) {
    strand.at = [at = std::move(strand.at), apply = std::move(change)](double time) {
        return apply(at(time), time);
    };
    return strand;
}

Strand steadied(Strand strand) {
    const Pose first = strand.at(0);
    std::vector<Station> stations = stations_on(first, plane_normal(first.points));
    std::vector<Probe<Vec3>> normals;
    std::vector<Vec3> tangents;
    for (const double time : sample_times(strand, roll_rate)) {
        stations = follow(stations, strand.at(time));
        normals.push_back({time, stations[0].normal});
        tangents.push_back(stations[0].tangent);
    }
    if (strand.cycle) {
        const double leftover = roll_between(tangents.back(), normals.back().value,
                                             strand.cycle->linear() * normals.front().value);
        for (std::size_t index = 0; index < normals.size(); ++index) {
            const double roll = leftover * normals[index].time / strand.duration;
            normals[index].value = Eigen::AngleAxisd(roll, tangents[index]) * normals[index].value;
        }
    }
    return changed(std::move(strand), [keys = std::move(normals)](Pose pose, double time) {
        pose.normal = value_at(keys, time);
        return pose;
    });
}

Strand seen_from(Strand strand, const Motion& space, const Vec3& scale) {
    strand.corners.insert(strand.corners.end(), space.corners.begin(), space.corners.end());
    strand.steps.insert(strand.steps.end(), space.steps.begin(), space.steps.end());
    sort_times(strand.corners);
    sort_times(strand.steps);
    return changed(std::move(strand), [at = space.at, scale](Pose pose, double time) {
        const Affine to_space = at(time)[0].inverse().prescale(scale);
        if (!(to_space.matrix().cwiseAbs().sum() < limits::metres)) {
            fail("the bone that holds the rope's keys has a scale of 0 at {:g} s. Use --range",
                 time);
        }
        return transformed(to_space, std::move(pose));
    });
}

std::vector<double> sample_times(const Strand& strand, double rate) {
    const Span whole{0, strand.duration};
    std::vector<double> times = time_grid(whole, rate);
    const std::span<const double> corners = times_within(strand.corners, whole);
    times.insert(times.end(), corners.begin(), corners.end());
    sort_times(times);
    return times;
}

std::vector<std::vector<Break>> key_windows(const Strand& strand, std::optional<double> rate) {
    const Span whole{0, strand.duration};
    std::vector<double> required = rate ? time_grid(whole, *rate) : std::vector<double>{};
    for (const double step : strand.steps) {
        required.insert(required.end(), {step - step_margin, step + step_margin});
    }
    std::vector<double> corners = time_grid(whole, 1);
    corners.insert(corners.end(), strand.corners.begin(), strand.corners.end());
    const std::vector<Break> breaks = make_breaks(whole, corners, required);

    std::vector<std::vector<Break>> windows(1);
    for (const Break& next : breaks) {
        windows.back().push_back(next);
        if (next.time >= windows.back().front().time + 1 && next.time < breaks.back().time) {
            windows.push_back({next});
        }
    }
    return windows;
}

} // namespace trailbake::rope
