#include "trailbake/trail/mesh/strip.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

/// Mesh units from the axis to a fin's edge. With more, the mesh's ripples show less in play.
constexpr double fin_units = 2;
/// Along X and Z. None is along Z alone, where it would have no area in the mesh.
constexpr std::array<std::array<double, 2>, 3> fin_directions{
    {{1, 0}, {-0.5, 0.866}, {-0.5, -0.866}}};

/// Blades by which a crescent's streak is ahead of the tip at its head, and behind it at its tail.
constexpr double streak_lead = 0.7;
constexpr double streak_lag = 0.9;

/// The texture's u at a place. A strike is shorter than its lifetime, so most of a crescent is
/// young.
double texture_place(const TrailSetup& setup, double place) {
    return has_pointed_tail(setup) ? mix(place * place * place * place, place, 0.65) : place;
}

} // namespace

std::optional<Span> thrust_at(const Stroke& stroke, const TrailSetup& options, double birth) {
    const auto thrust = std::ranges::lower_bound(
        stroke.thrusts, is_crescent(options) ? std::numeric_limits<double>::lowest() : birth, {},
        &Span::to);
    return thrust != stroke.thrusts.end() ? std::optional(*thrust) : std::nullopt;
}

double streak_girth(const TrailSetup& options, double share, double length) {
    constexpr double folded = 4e-6;    // Too thin to see, but not 0, which would mean no streak.
    constexpr double slenderness = 10; // Its length over its radius.
    const double reach = std::min(streak_reach, (length + streak_lead + streak_lag) / slenderness) *
                         saturate(2 * length);
    return std::max(reach * (is_crescent(options) ? 1 : value_at(dart(), share)), folded) /
           fin_units;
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
        append(columns, {{0.4, false}, {hot_edge}});
    }
    return columns;
}

std::vector<Vec3> strip_places(const TrailSetup& options, double place, double width,
                               double fin_width) {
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
    const Vec3 pivot(0, pivot_of(options), 0);
    for (Vec3& point : places) {
        point = pivot + (point - pivot) * std::max(width, least_width);
    }
    const double height = 1 + (is_crescent(options) ? mix(streak_lead, -streak_lag, place) : 0);
    for (std::size_t fin = 0; options.has_streak && fin < fin_directions.size(); ++fin) {
        const double reach = fin_units * std::max(fin_width, least_width);
        places.emplace_back(fin_directions[fin][0] * reach, height, fin_directions[fin][1] * reach);
        places.emplace_back(0, height, 0);
    }
    return places;
}

std::size_t affordable_rows(const TrailSetup& options, std::size_t wanted,
                            const PlaybackOptions& playback, std::size_t lanes) {
    const std::size_t in_row =
        2 * lanes * std::ranges::count(strip_columns(options), true, &Column::joined);
    const int for_bounds = playback.form == Playback::still ? 0 : 1;
    const std::optional<int> most = playback.max_triangles;
    const std::size_t rows = most ? (*most - for_bounds) / in_row : wanted;
    if (rows == 0) {
        fail("--max-triangles: one row takes {} triangles, and the bounds one. Allow more, or give "
             "fewer --columns",
             in_row);
    }
    return std::min(rows, wanted);
}

double steady_width(const TrailSetup& setup, double place) {
    return value_at(setup.look.width, texture_place(setup, place)) *
           (has_pointed_tail(setup) ? horn((1 - place) / tail_horn) : 1);
}

// Rows spread along Z, since some importers drop triangles with no area. They also form a rippled
// arc along X, from which a simplifier can take no row. Each joint is bound at its own row, which
// undoes the spread, and an axis that the strip does not use is flattened.
StripMesh moving_strip(const TrailSetup& options, std::size_t rows) {
    const bool is_cross = options.blade.profile == TrailProfile::cross;
    // The pivot of a strip across its travel is off its Y. A streak's girth flattens it in play.
    const bool pivots_aside = options.blade.width.has_value();
    const bool uses_z = pivots_aside || options.has_streak;
    const bool uses_x = uses_z || is_cross;
    const double spread = pivots_aside ? 0.2 : 1;
    const double bow = uses_x ? 0 : 0.5;
    const double ripple = pivots_aside ? 0.003 : 0.02;

    Sweep sweep{strip_columns(options)};
    StripMesh strip{.places = even_places(rows + 1)};
    for (const double place : strip.places) {
        const bool ripples = !is_cross && sweep.rings.size() % 2 == 1;
        const Vec3 shift(bow * place * place + (ripples ? ripple : 0), 0, spread * place);
        const double width = options.is_tapered ? steady_width(options, place) : 1;
        const double fin_width = horn(place / head_horn) * horn((1 - place) / tail_horn);
        Ring& ring = sweep.rings.emplace_back(
            Ring{.u = options.is_tapered ? texture_place(options, place) : place});
        for (const Vec3& offset : strip_places(options, place, width, fin_width)) {
            strip.offsets.push_back(offset);
            strip.row_of_vertex.push_back(sweep.rings.size() - 1);
            ring.points.push_back(narrow(offset + shift));
        }
    }
    strip.mesh = build_mesh(sweep);
    strip.to_offset = [=](double place) {
        constexpr double flat = 2e-5;
        const Vec3 scale(uses_x ? 1 : flat, 1, uses_z ? 1 : flat);
        return to_matrix({.translation = Vec3(0, 0, -spread * place * scale.z()), .scale = scale});
    };
    // The eye follows the edge that a strip narrows to.
    const auto across = static_cast<std::size_t>(options.look.columns);
    const std::size_t followed = pivot_of(options) < 0.5 ? 0 : across;
    std::vector<std::size_t> columns{followed, across - followed};
    if (is_cross) {
        append(columns, {across + 1, 2 * across + 1});
    }
    for (const std::size_t column : columns) {
        strip.rails.push_back(tabulate(rows + 1, [&](std::size_t row) {
            return static_cast<std::uint32_t>(row * sweep.columns.size() + column);
        }));
    }
    return strip;
}

} // namespace trailbake
