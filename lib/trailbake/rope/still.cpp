#include "trailbake/rope/still.h"

#include "trailbake/rope/folds.h"
#include "trailbake/rope/joins.h"

namespace trailbake::rope {
namespace {

double distance_from_spline(const Polyline& path, const Spline& spline) {
    double worst = 0;
    for (std::size_t index = 1; index < path.points.size(); ++index) {
        worst = std::max(worst,
                         sag_between(spline, path.parameters[index - 1], path.parameters[index]));
    }
    return worst;
}

} // namespace

StillRope still_rope(const Pose& pose, const Shape& shape) {
    // Built around its first point, a rope is the same wherever it stands.
    const Vec3 origin = pose.points.front();
    const Spline spline = spline_through(transformed(to_matrix({-origin}), pose), shape);
    Polyline path = divide_path(spline, shape);
    StillRope rope{.length = path.alongs.back(), .error = distance_from_spline(path, spline)};
    path = cut_at(path, corner_cuts(path, shape));
    path = cut_at(path, style_cuts(shape.options, rope.length));

    const Course course = join_path(spline, path, pose.normal, shape);
    Sweep sweep = sweep_profile(course.stations, course.miters, shape);
    crease_folds(sweep, course.stations, shape.options);
    rope.outline = outline_of(sweep, course.stations, shape.options);
    clip_folds(sweep);
    finish_sweep(sweep, course.stations.front(), course.stations.back(), shape);
    rope.mesh = build_mesh(sweep);

    for (std::vector<Vec3>* points :
         {&rope.mesh.positions, &rope.outline.centre, &rope.outline.left, &rope.outline.right}) {
        for (Vec3& point : *points) {
            point += origin;
        }
    }
    drop_flipped_triangles(rope.mesh);
    return rope;
}

} // namespace trailbake::rope
