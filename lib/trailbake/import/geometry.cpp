#include "trailbake/import/geometry.h"

#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"

#include <span>

namespace trailbake {
namespace {

/// Cross-sections along the weapon: 2 mm apart on a 1 m sword.
constexpr std::size_t section_count = 512;
/// A guard or a head is at least this many times as wide as what it adjoins.
constexpr double widening = 1.3;
/// Cosine of 8 degrees. A one-sided head tilts the long axis about this far from the shaft.
constexpr double along_bone_axis = 0.99;
/// With ends this alike in distance from the origin, the origin does not show which is the hilt.
constexpr double centred = 0.8;

using Slice = Eigen::AlignedBox2d;

/// The direction in which the surface spreads most. Weighing by area makes it independent of how
/// finely the hilt is modelled.
Vec3 long_axis(const RigidPart& weapon) {
    double area = 0;
    Vec3 sum = Vec3::Zero();
    Mat3 moments = Mat3::Zero();
    for (const auto& triangle : weapon.triangles) {
        Mat3 corners;
        corners << weapon.points[triangle[0]], weapon.points[triangle[1]],
            weapon.points[triangle[2]];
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
    // Squaring again and again leaves only the largest eigenvector in the columns.
    Mat3 spread = moments - sum * sum.transpose() / area;
    for (int round = 0; round < 16; ++round) {
        spread.normalize();
        spread *= spread;
    }
    Eigen::Index largest = 0;
    spread.diagonal().maxCoeff(&largest);
    const Vec3 axis = spread.col(largest).normalized();
    return axis[largest] > along_bone_axis ? Vec3::Unit(largest) : axis;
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

Profile make_profile(const RigidPart& weapon, const Vec3& axis) {
    Profile profile{rotation_between(Vec3::UnitY(), axis)};
    Box bounds;
    profile.points.reserve(weapon.points.size());
    for (const Vec3& point : weapon.points) {
        bounds.extend(profile.points.emplace_back(profile.frame.conjugate() * point));
    }
    profile.low = bounds.min().y();
    profile.high = bounds.max().y();
    profile.sections.resize(section_count);
    for (const auto& triangle : weapon.triangles) {
        for (std::size_t corner = 0; corner < 3; ++corner) {
            cut_edge(profile, profile.points[triangle[corner]],
                     profile.points[triangle[(corner + 1) % 3]]);
        }
    }
    profile.widths.reserve(section_count);
    for (const Slice& section : profile.sections) {
        profile.widths.push_back(section.isEmpty() ? 0 : section.sizes().norm());
    }
    return profile;
}

bool points_backwards(const Profile& profile) {
    const double behind = -profile.low;
    if (std::min(behind, profile.high) < centred * std::max(behind, profile.high)) {
        return behind > profile.high;
    }
    const auto widest = std::max_element(profile.widths.begin(), profile.widths.end());
    return static_cast<std::size_t>(widest - profile.widths.begin()) > section_count / 2;
}

double median_width(std::span<const double> widths) {
    std::vector<double> sorted(widths.begin(), widths.end());
    std::sort(sorted.begin(), sorted.end());
    return sorted[sorted.size() / 2];
}

std::size_t base_section(const Profile& profile) {
    const std::vector<double>& widths = profile.widths;
    const auto at = [&](std::size_t section) {
        return widths.begin() + static_cast<std::ptrdiff_t>(section);
    };
    const auto grip = at(std::min(profile.first_above(0), section_count / 2));
    const auto middle = grip + (widths.end() - grip) / 2;
    const auto guard = std::max_element(grip, middle);
    const double blade = median_width({middle, widths.end()});
    auto base = grip;
    if (*guard > blade * widening && *guard >= *std::max_element(middle, widths.end())) {
        base = std::find_if(guard, widths.end(),
                            [&](double width) { return width < (*guard + blade) / 2; });
    } else {
        const double shaft = median_width({grip, middle});
        base = std::find_if(middle, widths.end(),
                            [&](double width) { return width > shaft * widening; });
    }
    return static_cast<std::size_t>((base == widths.end() ? grip : base) - widths.begin());
}

} // namespace

void fail_not_rigid() {
    fail("its mesh is not skinned wholly to one bone, so it is not a rigid weapon. Name the "
         "weapon's own mesh, or give --bone, --base and --tip");
}

BladeLine measure_blade(const RigidPart& weapon) {
    const Vec3 axis = long_axis(weapon);
    Profile profile = make_profile(weapon, axis);
    if (points_backwards(profile)) {
        profile = make_profile(weapon, -axis);
    }
    // The middle of the last section's vertices, so that a square end has its tip in the centre.
    Box end;
    for (const Vec3& point : profile.points) {
        if (point.y() >= profile.height(section_count - 1)) {
            end.extend(point);
        }
    }
    const Vec3 tip(end.center().x(), profile.high, end.center().z());

    // A head may stand out to one side, so the centre is taken just below the base.
    const std::size_t base = base_section(profile);
    const Slice& section = profile.sections[std::max<std::size_t>(base, 1) - 1];
    const Vec2 centre = section.isEmpty() ? Vec2(tip.x(), tip.z()) : Vec2(section.center());
    return {profile.frame * Vec3(centre.x(), profile.height(base), centre.y()),
            profile.frame * tip};
}

} // namespace trailbake
