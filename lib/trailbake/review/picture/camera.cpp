#include "trailbake/review/picture/camera.h"

namespace trailbake {
namespace {

struct SubjectShape {
    std::vector<Vec3> areas; ///< The area vector of each of its triangles.
    double total_area = 0;
    bool alone = true;
    bool double_sided = true;
    Vec3 side = Vec3::Zero(); ///< From the character toward the subject, at most 1 long.
};

SubjectShape subject_shape(const std::vector<Moment>& moments) {
    SubjectShape shape;
    for (const Moment& moment : moments) {
        std::array<Box, 2> boxes; // The character's and the subject's.
        for (const PosedPart& posed : moment) {
            for_drawn_triangles(posed, [&](const auto& corners) {
                boxes[posed.subject ? 1 : 0].extend(posed.positions[corners[0]]);
                if (posed.subject) {
                    shape.total_area +=
                        shape.areas.emplace_back(area_vector(posed, corners)).norm();
                    shape.double_sided = shape.double_sided && posed.part->surface.double_sided;
                }
            });
        }
        shape.alone = shape.alone && boxes[0].isEmpty();
        if (!boxes[0].isEmpty() && !boxes[1].isEmpty()) {
            shape.side += (boxes[1].center() - boxes[0].center()).normalized() /
                          static_cast<double>(moments.size());
        }
    }
    return shape;
}

/// The share of the subject's area that shows from `view`, were none of it hidden.
double shown_share(const SubjectShape& shape, const Vec3& view) {
    const double sum = sum_of(shape.areas, [&](const Vec3& area) {
        return shape.double_sided ? std::abs(area.dot(view)) : std::max(area.dot(view), 0.0);
    });
    return shape.areas.empty() ? 1 : sum / shape.total_area;
}

std::optional<Vec3> face_on_view(const SubjectShape& shape) {
    if (!shape.alone || shape.areas.empty()) {
        return std::nullopt;
    }
    const Vec3 normal = std::ranges::max(shape.areas, {}, &Vec3::squaredNorm).normalized();
    constexpr double flat_share = 0.999;
    if (shown_share(shape, normal) < flat_share) {
        return std::nullopt;
    }
    const bool from_behind = shape.double_sided && normal.dot(Vec3(1, 2, 4)) < 0;
    return from_behind ? Vec3(-normal) : normal;
}

/// Pixels for a metre, at which `extent` metres just fit `size` pixels.
double fitting_scale(const Vec2& extent, const Vec2& size) {
    constexpr double smallest_extent = 1e-6;
    return size.cwiseQuotient(extent.cwiseMax(smallest_extent)).minCoeff();
}

} // namespace

Vec3 choose_view(const std::vector<Moment>& moments) {
    const SubjectShape shape = subject_shape(moments);
    if (const std::optional<Vec3> view = face_on_view(shape)) {
        return *view;
    }
    // How much area each preference is worth. A character reads badly from above or behind.
    const Vec3 favourite = Vec3(0.4, 0.3, 1).normalized();
    const double for_favourite = shape.alone ? 0.1 : 0.3;
    const double against_height = shape.alone ? 0.3 : 0.9;
    constexpr double for_clear_side = 0.3;
    constexpr int headings = 24;

    Vec3 best = favourite;
    double best_score = 0;
    for (const double rise : {0.25, 0.5, 0.9, 1.5}) {
        for (int heading = 0; heading < headings; ++heading) {
            const double angle = 2 * std::numbers::pi * heading / headings;
            const Vec3 view =
                Vec3(narrow(std::sin(angle)), rise, narrow(std::cos(angle))).normalized();
            const double score = shown_share(shape, view) *
                                 (1 + for_favourite * view.dot(favourite)) *
                                 (1 - against_height * view.y() * view.y()) *
                                 (1 + for_clear_side * view.dot(shape.side));
            if (score > best_score) {
                best_score = score;
                best = view;
            }
        }
    }
    return best;
}

Mat3 view_axes(const Vec3& view) {
    const Vec3 toward = view.stableNormalized();
    const Vec3 across = Vec3::UnitY().cross(toward);
    constexpr double straight_down = 1e-3;
    const Vec3 right = across.norm() > straight_down ? across.normalized() : Vec3::UnitX();
    Mat3 axes;
    axes << right, toward.cross(right), toward;
    return axes.transpose();
}

ScreenBox outline_of(const Moment& moment, const Vec3& view) {
    const Mat3 axes = view_axes(view);
    ScreenBox outline;
    for (const PosedPart& posed : moment) {
        for_drawn_triangles(posed, [&](const auto& corners) {
            for (const std::uint32_t corner : corners) {
                outline.extend(axes.topRows<2>() * posed.positions[corner]);
            }
        });
    }
    return outline;
}

std::vector<Camera> frame_outlines(const std::vector<ScreenBox>& outlines, const Vec3& view,
                                   const Vec2& size, std::size_t steadying) {
    std::vector<Camera> cameras(outlines.size(), {view_axes(view)});
    ScreenBox whole;
    Vec2 largest = Vec2::Zero();
    for (std::size_t index = 0; index < outlines.size(); ++index) {
        Vec3 sum = Vec3::Zero(); // Of the centres nearby, and their count.
        for (std::size_t other = index - std::min(index, steadying);
             other < std::min(index + steadying + 1, outlines.size()); ++other) {
            sum += outlines[other].isEmpty() ? Vec3::Zero()
                                             : Vec3(outlines[other].center().homogeneous());
        }
        const Vec2 centre = cameras[index].centre = sum.head<2>() / std::max(sum.z(), 1.0);
        if (const ScreenBox& outline = outlines[index]; !outline.isEmpty()) {
            whole.extend(outline);
            largest =
                largest.cwiseMax(outline.sizes() + 2 * (outline.center() - centre).cwiseAbs());
        }
    }
    if (whole.isEmpty()) {
        return cameras;
    }
    const double still_scale = fitting_scale(whole.sizes(), size);
    const double following_scale = fitting_scale(largest, size);
    constexpr double most_shrinking = 1.6;
    const bool follows = following_scale > still_scale * most_shrinking;
    for (Camera& camera : cameras) {
        camera.centre = follows ? camera.centre : Vec2(whole.center());
        camera.pixels_per_metre = follows ? following_scale : still_scale;
    }
    return cameras;
}

} // namespace trailbake
