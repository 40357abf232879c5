#include "trailbake/trail/strip.h"

#include "trailbake/core/fail.h"

namespace trailbake {

std::vector<Column> strip_columns(const TrailSetup& options) {
    std::vector<Column> columns;
    const int ribbons = options.blade.profile == TrailProfile::cross ? 2 : 1;
    for (int ribbon = 0; ribbon < ribbons; ++ribbon) {
        for (int column = 0; column <= options.look.columns; ++column) {
            columns.push_back({static_cast<double>(column) / options.look.columns, column > 0});
        }
    }
    return columns;
}

std::vector<Vec2> strip_places(const TrailSetup& options, double age) {
    // A row that tapers to nothing keeps a sliver, so that its triangles have area.
    constexpr double least_width = 1e-3;
    const double width = std::max(value_at(options.look.width, age), least_width);
    const Vec2 pivot(0, pivot_of(options));
    const auto first_ribbon = static_cast<std::size_t>(options.look.columns) + 1;
    std::vector<Vec2> places;
    for (const Column& column : strip_columns(options)) {
        const Vec2 place =
            places.size() < first_ribbon ? Vec2(0, column.v) : Vec2(column.v - 0.5, 0.5);
        places.emplace_back(pivot + (place - pivot) * width);
    }
    return places;
}

std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            std::optional<int> max_triangles) {
    const int in_row =
        2 * options.look.columns * (options.blade.profile == TrailProfile::cross ? 2 : 1);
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
        const double arc = ripples ? ring.u * ring.u / 2 + (row % 2 == 0 ? 0 : ripple) : 0;
        for (const Vec2& place : strip_places(options, ring.u)) {
            ring.points.push_back(narrow(Vec3(place.x() + arc, place.y(), ring.u)));
        }
    }
    return build_mesh(sweep);
}

} // namespace trailbake
