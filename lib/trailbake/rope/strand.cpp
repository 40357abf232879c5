#include "trailbake/rope/strand.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/curve/frames.h"
#include "trailbake/playback/baked.h"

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

/// Gives each pose the normal of `starts`, the rope's first station through time. A loop's leftover
/// roll is spread over its cycle.
Strand with_normals(Strand strand, const std::vector<Probe<Station>>& starts) {
    const Station& last = starts.back().value;
    const double leftover = strand.cycle
                                ? roll_between(last.tangent, last.normal,
                                               strand.cycle->linear() * starts[0].value.normal) /
                                      strand.duration
                                : 0;
    std::vector<Probe<Vec3>> normals;
    normals.reserve(starts.size());
    for (const Probe<Station>& start : starts) {
        normals.push_back(
            {start.time,
             Eigen::AngleAxisd(leftover * start.time, start.value.tangent) * start.value.normal});
    }
    return changed(std::move(strand), [keys = std::move(normals)](Pose pose, double time) {
        pose.normal = value_at(keys, time);
        return pose;
    });
}

} // namespace

Pose transformed(const Affine& matrix, Pose pose) {
    for (Vec3& point : pose.points) {
        point = matrix * point;
    }
    pose.normal = unit_or(matrix.linear() * pose.normal, pose.normal);
    pose.facing = matrix.linear() * pose.facing;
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
    std::vector<Probe<Station>> starts;
    for (const double time : sample_times(strand, roll_rate)) {
        stations = follow(stations, strand.at(time));
        starts.push_back({time, stations[0]});
    }
    return with_normals(std::move(strand), starts);
}

Strand facing_toward(Strand strand, const Vec3& facing) {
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
    return changed(with_normals(std::move(strand), starts), [facing](Pose pose, double) {
        pose.facing = facing;
        return pose;
    });
}

Strand seen_from(Strand strand, const Motion& space, const Vec3& scale) {
    add_breaks(strand, space);
    return changed(std::move(strand), [at = space.at, scale](Pose pose, double time) {
        return transformed(inverse_at(at(time)[0], time).prescale(scale), std::move(pose));
    });
}

void add_breaks(Strand& strand, const Motion& motion) {
    strand.corners.insert(strand.corners.end(), motion.corners.begin(), motion.corners.end());
    strand.steps.insert(strand.steps.end(), motion.steps.begin(), motion.steps.end());
    sort_times(strand.corners);
    sort_times(strand.steps);
}

Affine inverse_at(const Affine& space, double time) {
    Affine inverse = space.inverse();
    if (!(inverse.matrix().cwiseAbs().sum() < limits::metres)) {
        fail("the bone that holds the rope's keys has a scale of 0 at {:g} s. Use --range", time);
    }
    return inverse;
}

double shown_size(const Strand& strand, double time) {
    // Of a frame. A time that was a float is still on the edge that it was meant for.
    constexpr double slack = 1e-3;
    double size = strand.windows.empty() ? 1 : hidden_scale;
    for (const Span& window : strand.windows) {
        const double frames = std::max(window.from - time, time - window.to) * strand.frame_rate;
        size = std::max(size, saturate((1 - slack - frames) / (1 - 2 * slack)));
    }
    return size;
}

double fullest_time(const Strand& strand) {
    return std::ranges::max(
        time_grid({0, strand.duration}, strand.frame_rate), {}, [&](double time) {
            return shown_size(strand, time) *
                   (strand.rest_length ? value_at(*strand.rest_length, time) : 1);
        });
}

bool has_landed(const Strand& strand, double time) {
    const auto landed = [&](double frame) {
        return strand.flight(std::min(frame / strand.frame_rate, strand.duration)) == 1;
    };
    const double frame = time * strand.frame_rate;
    return !strand.flight || (landed(std::floor(frame)) && landed(std::ceil(frame)));
}

double played_duration(const Strand& strand) {
    constexpr double slack = 1e-3; // Of a frame.
    const double whole = frames_to_reach(strand.duration, strand.frame_rate) / strand.frame_rate;
    return strand.may_lengthen && whole > strand.duration + slack / strand.frame_rate
               ? whole
               : strand.duration;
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
