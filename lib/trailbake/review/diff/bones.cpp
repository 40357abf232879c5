// What `sample` wrote: each row of either file against the other's path at that time.

#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// The furthest apart that two rows put the bone's origin, or a point 1 m along one of its axes.
double row_gap(const BoneRow& first, const BoneRow& second) {
    Vec4 gaps = (first.matrix - second.matrix).colwise().norm().transpose();
    // Axes of a rig in centimetres are 0.01 long.
    const double unit = std::max(first.matrix.leftCols<3>().colwise().norm().maxCoeff(),
                                 second.matrix.leftCols<3>().colwise().norm().maxCoeff());
    gaps.head<3>() /= unit > 0 ? unit : 1;
    return std::max(gaps.maxCoeff(), distance(first.position, second.position));
}

/// Metres. Between rows only the position is interpolated, so axes count only at shared times.
double gap_to_path(const BoneRow& row, const std::vector<BoneRow>& path) {
    const auto from = std::ranges::lower_bound(path, row.time, {}, &BoneRow::time);
    const auto to = std::ranges::upper_bound(path, row.time, {}, &BoneRow::time);
    if (from != to) { // Late in a long clip, both sides of a jump round to one time.
        return std::min(row_gap(row, *from), row_gap(row, to[-1]));
    }
    if (to == path.begin() || to == path.end()) {
        return 0; // The paths differ in their times.
    }
    const double fraction = (row.time - to[-1].time) / (to->time - to[-1].time);
    return distance(row.position, mix(to[-1].position, to->position, fraction));
}

} // namespace

std::vector<Change> compare_bone_paths(const Both<BonePaths>& files) {
    std::vector<Change> found;
    for (const auto& [key, paths] : joined(files)) {
        const auto& [clip, bone] = key;
        if (paths[0].empty() || paths[1].empty()) {
            found.push_back({ChangeKind::missing, only_in("bone", !paths[0].empty()), clip, bone});
            continue;
        }
        Change& move = found.emplace_back(Change{.clip = clip, .part = bone, .distance = 0});
        for (std::size_t side = 0; side < 2; ++side) {
            for (const BoneRow& row : paths[side]) {
                if (const double gap = gap_to_path(row, paths[1 - side]); gap > *move.distance) {
                    move.distance = gap;
                    move.time = row.time;
                }
            }
        }
        const Vec2 first(paths[0].front().time, paths[0].back().time);
        const Vec2 second(paths[1].front().time, paths[1].back().time);
        if ((first - second).cwiseAbs().maxCoeff() > time_noise) {
            const std::string detail = fmt::format("times: {:g}:{:g} s -> {:g}:{:g} s", first[0],
                                                   first[1], second[0], second[1]);
            found.push_back({ChangeKind::timing, detail, clip, bone});
        }
    }
    return found;
}

} // namespace trailbake
