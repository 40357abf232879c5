#include "trailbake/core/fail.h"
#include "trailbake/import/blade.h"
#include "trailbake/mesh/mesh.h"

#include <span>

namespace trailbake {
namespace {

/// Cross-sections along the weapon: 2 mm apart on a 1 m sword.
constexpr std::size_t section_count = 512;
/// A guard or a head is at least this many times as wide as what it adjoins.
constexpr double widening = 1.3;
/// Cosine of 8 degrees. A one-sided head tilts the long axis about this far from the shaft.
constexpr double along_bone_axis = 0.99;
/// If the nearer end is at least this share of the farther one's distance from the origin, the
/// origin does not show which end is the hilt.
constexpr double centred = 0.8;
/// Shares of the length. A guard is shorter than `longest_guard`, with at least `shortest_grip` of
/// the weapon on either side of it. Any other bulge is a head.
constexpr double shortest_grip = 0.08;
constexpr double longest_guard = 0.15;
/// A scythe reaches sideways by at least this many times its head's length, and an axe by less.
constexpr double scythe_reach = 1.5;
/// A bulge ends where it has fallen half way from its widest to the plain width.
constexpr double bulge_edge = 0.5;

using Slice = Eigen::AlignedBox2d;

/// A direction of length 1, or the bone's axis that it nearly is.
Vec3 snapped(const Vec3& axis) {
    Eigen::Index largest = 0;
    const bool along = axis.cwiseAbs().maxCoeff(&largest) > along_bone_axis;
    return along ? Vec3(Vec3::Unit(largest) * std::copysign(1.0, axis[largest])) : axis;
}

/// The direction in which the surface spreads most. Weighing by area makes it independent of how
/// finely the hilt is modelled.
Vec3 long_axis(const Triangles& weapon) {
    double area = 0;
    Vec3 sum = Vec3::Zero();
    Mat3 moments = Mat3::Zero();
    for (std::size_t first = 0; first < weapon.size(); first += 3) {
        Mat3 corners;
        corners << weapon[first], weapon[first + 1], weapon[first + 2];
        const Vec3 side = corners.col(1) - corners.col(0);
        const double weight = side.cross(corners.col(2) - corners.col(0)).norm();
        const Vec3 total = corners.rowwise().sum();
        area += weight;
        sum += total * (weight / 3);
        moments += (corners * corners.transpose() + total * total.transpose()) * (weight / 12);
    }
    if (!(area > 0 && moments.sum() / area < limits::metres)) {
        fail("its mesh has no finite surface. Give --bone, --base and --tip instead");
    }
    // Power iteration: after 16 squarings, each column is a multiple of the largest eigenvector.
    Mat3 spread = moments - sum * sum.transpose() / area;
    for (int round = 0; round < 16; ++round) {
        spread.normalize();
        spread *= spread;
    }
    Eigen::Index largest = 0;
    spread.diagonal().maxCoeff(&largest);
    return snapped(spread.col(largest).normalized());
}

/// The weapon cut across a frame's Y axis, at even heights from one end to the other.
struct Profile {
    Quat frame;
    std::vector<Vec3> points; ///< In the frame.
    double low = 0;
    double high = 0;
    std::vector<Slice> sections; ///< In the frame's X and Z.
    std::vector<double> widths;

    double height(std::size_t section) const {
        return mix(low, high, (static_cast<double>(section) + 0.5) / section_count);
    }
    std::size_t first_above(double level) const {
        return static_cast<std::size_t>(
            std::lround(saturate((level - low) / (high - low)) * section_count));
    }
};

void cut_edge(Profile& profile, const Vec3& from, const Vec3& to) {
    const std::size_t end = profile.first_above(std::max(from.y(), to.y()));
    for (std::size_t at = profile.first_above(std::min(from.y(), to.y())); at < end; ++at) {
        const Vec3 cut =
            mix(from, to, saturate((profile.height(at) - from.y()) / (to.y() - from.y())));
        profile.sections[at].extend(Vec2(cut.x(), cut.z()));
    }
}

Profile make_profile(const Triangles& weapon, const Vec3& axis) {
    Profile profile{rotation_between(Vec3::UnitY(), axis)};
    profile.points =
        mapped(weapon, [&](const Vec3& point) { return profile.frame.conjugate() * point; });
    const Box bounds = bounds_of(profile.points);
    profile.low = bounds.min().y();
    profile.high = bounds.max().y();
    profile.sections.resize(section_count);
    for (std::size_t corner = 0; corner < profile.points.size(); ++corner) {
        cut_edge(profile, profile.points[corner],
                 profile.points[corner % 3 == 2 ? corner - 2 : corner + 1]);
    }
    profile.widths = mapped(
        profile.sections, [](const Slice& cut) { return cut.isEmpty() ? 0 : cut.sizes().norm(); });
    return profile;
}

double median_width(const Profile& profile, std::size_t first, std::size_t end) {
    return median_of(std::span(profile.widths).subspan(first, end - first));
}

/// A run of sections around the widest one: a guard or a head.
struct Bulge {
    std::size_t first = 0;
    std::size_t widest = 0;
    std::size_t end = 0;
};

/// Looks at the sections from `from` on, and takes in those that are more than `share` of the way
/// from a `plain` width to the widest. Empty if none stands out.
std::optional<Bulge> find_bulge(const Profile& profile, std::size_t from, double plain,
                                double share) {
    const std::vector<double>& widths = profile.widths;
    const auto part = std::span(widths).subspan(from);
    const std::size_t widest =
        from + static_cast<std::size_t>(std::ranges::max_element(part) - part.begin());
    if (widths[widest] <= plain * widening) {
        return std::nullopt;
    }
    const double edge = mix(plain, widths[widest], share);
    Bulge bulge{widest, widest, widest};
    while (bulge.first > from && widths[bulge.first - 1] > edge) {
        --bulge.first;
    }
    while (bulge.end < section_count && widths[bulge.end] > edge) {
        ++bulge.end;
    }
    return bulge;
}

bool is_shorter(std::size_t sections, double share) {
    return static_cast<double>(sections) < share * section_count;
}

bool points_backwards(const Profile& profile) {
    const double behind = -profile.low;
    const double nearer = std::min(behind, profile.high) / std::max(behind, profile.high);
    const bool by_origin = nearer < centred && behind > profile.high;
    const double plain = median_width(profile, 0, section_count);
    const auto bulge = find_bulge(profile, 0, plain, bulge_edge);
    if (!bulge) {
        return by_origin;
    }
    // A guard is at the end that is held, and a head at the other.
    const bool is_guard =
        is_shorter(bulge->end - bulge->first, longest_guard) &&
        !is_shorter(std::min(bulge->first, section_count - bulge->end), shortest_grip);
    // An axe may be held close below its head, which is far larger than any pommel.
    const bool is_near_head = !is_guard && nearer > 0.2 &&
                              profile.widths[bulge->widest] > 3 * plain &&
                              (profile.height(bulge->widest) > 0) == by_origin;
    return nearer >= centred || is_near_head ? is_guard == (bulge->widest > section_count / 2)
                                             : by_origin;
}

/// Where the striking part begins.
struct Shoulder {
    std::size_t section = 0;
    bool is_head = false;       ///< Whether a shaft lies below it.
    std::size_t handle_end = 0; ///< Below the guard or the head.
};

Shoulder find_shoulder(const Profile& profile) {
    const std::size_t grip = std::min(profile.first_above(0), section_count / 2);
    const std::size_t middle = (grip + section_count) / 2;
    // The origin may be in the middle of the blade, so a short guard counts behind it too.
    const auto pommel = static_cast<std::size_t>(shortest_grip * section_count);
    for (const std::size_t from : {grip, std::min(grip, pommel)}) {
        const auto guard =
            find_bulge(profile, from, median_width(profile, middle, section_count), bulge_edge);
        if (guard && guard->end <= middle &&
            (from == grip ||
             (guard->first > from && is_shorter(guard->end - guard->first, longest_guard)))) {
            return {guard->end, false, guard->first};
        }
    }
    // A head's lowest horn or barb is far narrower than its middle.
    constexpr double head_edge = 0.2;
    const auto head =
        find_bulge(profile, grip, median_width(profile, 0, section_count / 2), head_edge);
    return head && head->end > middle ? Shoulder{head->first, head->first > grip, head->first}
                                      : Shoulder{grip, false, section_count / 2};
}

/// In the frame. A section in a gap between two parts has no centre, and lies on the axis.
Vec3 section_centre(const Profile& profile, std::size_t section) {
    const Slice& slice = profile.sections[section];
    const Vec2 centre = slice.isEmpty() ? Vec2::Zero() : Vec2(slice.center());
    return {centre.x(), profile.height(section), centre.y()};
}

/// The middle of the points that lie farthest along `direction`, so that a square end has its tip
/// in the centre. Those within `depth` count as farthest.
Vec3 far_end(const std::vector<Vec3>& points, const Vec3& direction, double depth) {
    const auto reach = [&](const Vec3& point) { return dot(point, direction); };
    const double farthest = reach(*std::ranges::max_element(points, {}, reach));
    const Box end = bounds_of(
        filtered(points, [&](const Vec3& point) { return reach(point) >= farthest - depth; }));
    return end.center() + direction * (farthest - reach(end.center()));
}

/// The blade of a head that stands out to one side of the shaft, which enters it at `neck`.
std::optional<BladeLine> side_blade(const Profile& profile, const Vec3& neck, double depth) {
    std::vector<Vec3> head = profile.points;
    std::erase_if(head, [&](const Vec3& point) { return point.y() < neck.y() - 2 * depth; });
    const auto from_shaft = [&](const Vec3& point) {
        return Vec3(point.x() - neck.x(), 0, point.z() - neck.z());
    };
    const Vec3 reach = from_shaft(*std::ranges::max_element(
        head, {}, [&](const Vec3& point) { return from_shaft(point).squaredNorm(); }));
    const Vec3 outward = reach.normalized();
    const double behind = dot(from_shaft(far_end(head, -outward, depth)), -outward);
    if (reach.norm() < scythe_reach * (profile.high - neck.y()) || reach.norm() < 2 * behind) {
        return std::nullopt;
    }
    return BladeLine{{neck.x(), (neck.y() + profile.high) / 2, neck.z()},
                     far_end(head, outward, depth)};
}

/// Along the weapon, toward the end that strikes.
Profile forward_profile(const Triangles& weapon) {
    const Vec3 axis = long_axis(weapon);
    Profile profile = make_profile(weapon, axis);
    if (points_backwards(profile)) {
        profile = make_profile(weapon, -axis);
    }
    const Shoulder shoulder = find_shoulder(profile);
    const std::size_t margin = shoulder.section / 8; // Keeps clear of the head and the butt.
    if (!shoulder.is_head || margin == 0) {
        return profile;
    }
    // A large head pulls the long axis to its side. The shaft shows the true one.
    const Vec3 shaft =
        section_centre(profile, shoulder.section - margin) - section_centre(profile, margin);
    return shaft.normalized().y() > along_bone_axis
               ? profile
               : make_profile(weapon, snapped(profile.frame * shaft.normalized()));
}

/// In the frame. The hand is at the origin's height, as far as the handle has room for it there.
Affine grip_frame(const Profile& profile, const Shoulder& shoulder) {
    const std::size_t room = std::min(shoulder.handle_end / 2, section_count / 16);
    // An origin high on a shaft is only the middle of the model.
    const std::size_t origin = profile.first_above(0);
    const std::size_t held =
        shoulder.is_head && 2 * origin > shoulder.handle_end ? shoulder.handle_end / 4 : origin;
    const Vec3 centre = section_centre(profile, std::clamp(held, room, shoulder.handle_end - room));
    const auto aside = [&](const Vec3& point) {
        return narrow(Vec3(point.x() - centre.x(), 0, point.z() - centre.z()));
    };
    // The edge is the way that a guard or a head reaches farthest.
    const Box sides = bounds_of(mapped(profile.points, aside));
    Eigen::Index widest = 0;
    sides.sizes().maxCoeff(&widest);
    const bool is_backward = -sides.min()[widest] > widening * sides.max()[widest];
    return to_matrix(
        {centre, rotation_from_axes(Vec3::UnitY(), Vec3::Unit(widest) * (is_backward ? -1 : 1))});
}

} // namespace

BladeShape measure_blade(const Triangles& weapon) {
    const Profile profile = forward_profile(weapon);
    const Shoulder shoulder = find_shoulder(profile);
    const double depth = profile.high - profile.height(section_count - 1);
    const Vec3 tip = far_end(profile.points, Vec3::UnitY(), depth);

    // A head may stand out to one side, so the centre is taken just below it.
    const std::size_t below = std::max<std::size_t>(shoulder.section, 1) - 1;
    Vec3 base = profile.sections[below].isEmpty() ? tip : section_centre(profile, below);
    base.y() = profile.height(shoulder.section);
    const BladeLine line = (shoulder.is_head ? side_blade(profile, base, depth) : std::nullopt)
                               .value_or(BladeLine{base, tip});
    return {{profile.frame * line.base, profile.frame * line.tip},
            to_matrix({.rotation = profile.frame}) * grip_frame(profile, shoulder),
            profile.high - profile.low};
}

} // namespace trailbake
