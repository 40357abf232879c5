#include "trailbake/trail/strip.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// Mesh units from the axis to a fin's edge. With more, the mesh's ripples show less in play.
constexpr double fin_units = 2;
/// Along X and Z. None is along Z alone, where it would have no area in the mesh.
constexpr std::array<std::array<double, 2>, 3> fin_directions{
    {{1, 0}, {-0.5, 0.866}, {-0.5, -0.866}}};

/// A streak's width from the start of its thrust to the end.
const Curve& dart() {
    static const Curve width{{0, 0.15, 0.45, 0.8, 1}, {0, 0.6, 1, 0.9, 0}};
    return width;
}

} // namespace

const Curve& streak_taper() {
    static const Curve taper{{0, 0.04, 0.1, 0.25, 1}, {0, 0.5, 0.85, 1, 0.6}};
    return taper;
}

double streak_of(const Stroke& stroke, const TrailSetup& options, double birth) {
    if (!options.has_streak) {
        return 0;
    }
    constexpr double folded = 4e-6; // Too thin to see, but not 0, which would mean no streak.
    birth = std::clamp(birth, stroke.span.from, stroke.span.to);
    const auto thrust = std::ranges::lower_bound(stroke.thrusts, birth, {}, &Span::to);
    if (thrust == stroke.thrusts.end() || birth < thrust->from) {
        return folded / fin_units;
    }
    // A short thrust of a long blade would otherwise be a ball.
    constexpr double slenderness = 2.3; // Its length over its radius, at least.
    const Blade first = value_at(stroke.truth, thrust->from);
    const double length = distance(first.tip, value_at(stroke.truth, thrust->to).tip);
    const double reach = std::min(streak_reach, length / (slenderness * length_of(first)));
    return std::max(reach * value_at(dart(), (birth - thrust->from) / thrust->length()), folded) /
           fin_units;
}

std::vector<double> streak_corners(const Stroke& stroke) {
    std::vector<double> births;
    for (const Span& thrust : stroke.thrusts) {
        for (const double share : dart().keys) {
            births.push_back(mix(thrust.from, thrust.to, share));
        }
    }
    return births;
}

std::vector<Column> strip_columns(const TrailSetup& options) {
    std::vector<Column> columns;
    const int ribbons = options.blade.profile == TrailProfile::cross ? 2 : 1;
    for (int ribbon = 0; ribbon < ribbons; ++ribbon) {
        for (int column = 0; column <= options.look.columns; ++column) {
            columns.push_back({static_cast<double>(column) / options.look.columns, column > 0});
        }
    }
    constexpr double hot_edge = 0.94; // The texture's, which lies on the axis.
    for (std::size_t fin = 0; options.has_streak && fin < fin_directions.size(); ++fin) {
        columns.insert(columns.end(), {{0.4, false}, {hot_edge}});
    }
    return columns;
}

std::vector<Vec3> strip_places(const TrailSetup& options, double age) {
    const int columns = options.look.columns;
    std::vector<Vec3> places;
    for (int column = 0; column <= columns; ++column) {
        places.emplace_back(0, static_cast<double>(column) / columns, 0);
    }
    for (int column = 0; options.blade.profile == TrailProfile::cross && column <= columns;
         ++column) {
        places.emplace_back(static_cast<double>(column) / columns - 0.5, 0.5, 0);
    }
    // A row that tapers to nothing keeps a sliver, so that its triangles have area.
    constexpr double least_width = 1e-3;
    for (std::size_t fin = 0; options.has_streak && fin < fin_directions.size(); ++fin) {
        const double reach = fin_units * std::max(value_at(streak_taper(), age), least_width);
        places.emplace_back(fin_directions[fin][0] * reach, 1, fin_directions[fin][1] * reach);
        places.emplace_back(Vec3::UnitY());
    }
    const double width = std::max(value_at(options.look.width, age), least_width);
    const Vec3 pivot(0, pivot_of(options), 0);
    for (Vec3& place : places) {
        place = pivot + (place - pivot) * width;
    }
    return places;
}

std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            std::optional<int> max_triangles) {
    const auto in_row = 2 * std::ranges::count(strip_columns(options), true, &Column::joined);
    const std::size_t rows = max_triangles ? (*max_triangles - 1) / in_row : wanted;
    if (rows == 0) {
        fail("--max-triangles: one row takes {} triangles, and the bounds one. Allow more, or give "
             "fewer --columns",
             in_row);
    }
    return std::min(rows, wanted);
}

Mesh moving_strip(const TrailSetup& options, std::size_t rows, bool ripples) {
    Sweep sweep{strip_columns(options)};
    for (std::size_t row = 0; row <= rows; ++row) {
        Ring& ring = sweep.rings.emplace_back();
        ring.u = static_cast<double>(row) / static_cast<double>(rows);
        constexpr double ripple = 0.02;
        // A streak's bind matrices flatten no axis, so they could not hide a bow.
        const double bow = options.has_streak ? 0 : ring.u * ring.u / 2;
        const double arc = ripples ? bow + (row % 2 == 0 ? 0 : ripple) : 0;
        for (const Vec3& place : strip_places(options, ring.u)) {
            ring.points.push_back(narrow(place + Vec3(arc, 0, ring.u)));
        }
    }
    return build_mesh(sweep);
}

} // namespace trailbake
