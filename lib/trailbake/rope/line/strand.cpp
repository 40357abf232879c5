#include "trailbake/rope/line/strand.h"

#include "trailbake/core/fail.h"
#include "trailbake/curve/frames.h"
#include "trailbake/mesh/mesh.h"

namespace trailbake::rope {
namespace {

/// Hz. Little of a rope turns far between such samples.
constexpr double roll_rate = 120;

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
        roll +=
            Vec2(dot(station.normal, wanted), dot(station.tangent.cross(station.normal), wanted));
    }
    for (Station& station : stations) {
        station.normal =
            unit_or(station.normal * roll.x() + station.tangent.cross(station.normal) * roll.y(),
                    station.normal);
    }
    return stations;
}

/// Gives each pose the normal of `starts`, the rope's first station through time. One that loops or
/// settles must end as it would start, at `resting`, so the roll left over is spread over the clip.
void set_normals(Strand& strand, const std::vector<Probe<Station>>& starts, const Vec3& resting) {
    const Station& last = starts.back().value;
    const std::optional<Affine>& cycle = strand.ending.cycle;
    double leftover = 0;
    if (strand.duration > 0 && (cycle || strand.ending.settle > 0)) {
        const Vec3 wanted = cycle ? cycle->linear() * starts[0].value.normal : resting;
        leftover = roll_between(last.tangent, last.normal, wanted) / strand.duration;
    }
    auto normals = mapped(starts, [&](const Probe<Station>& start) {
        const Eigen::AngleAxisd roll(leftover * start.time, start.value.tangent);
        return Probe<Vec3>{start.time, roll * start.value.normal};
    });
    edit_poses(strand, [keys = std::move(normals)](Pose& pose, double time) {
        pose.normal = value_at(keys, time);
    });
}

/// Gives the poses the normals with which the rope as a whole rolls least from moment to moment.
void roll_least(Strand& strand) {
    const Pose first = strand.at(0);
    const Vec3 resting = strand.ending.settle > 0 ? Vec3::UnitZ() : plane_normal(first.points);
    std::vector<Station> stations = stations_on(first, resting);
    std::vector<Probe<Station>> starts;
    for (const double time : sample_times(strand, roll_rate)) {
        stations = follow(stations, strand.at(time));
        starts.push_back({time, stations[0]});
    }
    set_normals(strand, starts, perpendicular(stations[0].tangent, resting));
}

/// Gives the poses normals that turn toward `facing` with no sudden flip.
void roll_toward(Strand& strand, const Vec3& facing) {
    constexpr double fastest_roll = 8; // Radians a second.
    std::vector<Probe<Station>> starts;
    for (const double time : sample_times(strand, roll_rate)) {
        Station start = stations_on(strand.at(time), facing)[0];
        if (!starts.empty()) {
            const Probe<Station>& before = starts.back();
            start.normal =
                perpendicular(start.tangent, rotation_between(before.value.tangent, start.tangent) *
                                                 before.value.normal);
            start.normal = rolled_toward(start, facing, fastest_roll * (time - before.time));
        }
        starts.push_back({time, start});
    }
    set_normals(strand, starts, facing);
}

} // namespace

Pose transformed(const Affine& matrix, Pose pose) {
    pose.points = trailbake::transformed(matrix, pose.points);
    pose.normal = unit_or(matrix.linear() * pose.normal, pose.normal);
    pose.facing = matrix.linear() * pose.facing;
    pose.heading = matrix.linear() * pose.heading;
    return pose;
}

void edit_poses(Strand& strand, std::function<void(Pose& pose, double time)> edit) {
    strand.at = [at = std::move(strand.at), apply = std::move(edit)](double time) {
        Pose pose = at(time);
        apply(pose, time);
        return pose;
    };
}

void set_facing(Strand& strand, const RopeOptions& options) {
    if (faces(options)) {
        const Vec3 facing =
            options.facing ? options.facing->normalized() : normal_of(*options.plane);
        edit_poses(strand, [facing, plane = options.plane](Pose& pose, double) {
            for (Vec3& point : pose.points) {
                point = flattened(point, plane);
            }
            pose.normal = pose.facing = facing;
        });
    }
    if (options.facing) {
        roll_toward(strand, options.facing->normalized());
    } else if (!options.plane && options.chain.empty()) {
        roll_least(strand);
    }
}

Affine inverse_at(const Affine& space, double time) {
    Affine inverse = space.inverse();
    if (!(inverse.matrix().cwiseAbs().sum() < limits::metres)) {
        fail("the bone that holds the rope's keys has a scale of 0 at {:g} s. Use --range", time);
    }
    return inverse;
}

double fullest_time(const Strand& strand) {
    const Curve length = strand.rest_length.value_or(constant_curve(1));
    const auto shown = [&](double time) {
        return value_at(strand.size, time) * value_at(length, time);
    };
    return std::ranges::max(time_grid({0, strand.duration}, strand.frame_rate), {}, shown);
}

std::vector<double> sample_times(const Strand& strand, double rate) {
    const Span whole{0, strand.duration};
    std::vector<double> times = time_grid(whole, rate);
    merge_times(times, times_within(strand.corners, whole));
    return times;
}

} // namespace trailbake::rope
