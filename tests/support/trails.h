#pragma once

#include "support/baking.h"
#include "support/rigs.h"

namespace trailbake::test {

/// A moving mesh ends with the bounds triangle, which is no part of any row.
constexpr std::size_t bounds_vertices = 3;

/// A trail on the sword of testdata/hero.glb.
Result hero_trail(const std::string& flags);

/// The vertices of the effect with this v, in order of rows.
std::vector<std::size_t> column_at(const Result& result, double v, std::string_view name = "");

/// The box of the triangles that can be seen.
Box visible_box(const Result& result, double time, std::string_view clip = "");

double visible_area_at(const Result& result, double time, std::string_view clip = "",
                       std::string_view name = "");

/// How far a moving trail's tip edge is from the tip's true path, in metres.
struct EdgeErrors {
    double head = 0;
    double worst = 0; ///< From the nearest point of the other line.
    double percentile_99 = 0;
};

/// Compares the edge with `tip(time)` both ways, also between rows and between keys. The blade
/// draws only in `window`.
EdgeErrors edge_errors(const Result& result, const std::function<Vec3(double)>& tip, Span played,
                       std::string_view clip = "", double lifetime = 0.25, Span window = {0, 1e9});

/// The same for a trail that is stretched over its window, whose rows have no fixed age. The path
/// must be covered from where the edge's tail lies.
EdgeErrors crescent_errors(const Result& result, const std::function<Vec3(double)>& tip,
                           std::string_view clip = "", double lifetime = 0.25);

/// The most by which a row lies behind the next older one, against the way that the edge runs.
double worst_fold(const Result& result, std::string_view clip, Span span);

/// The worst error that the file reports: of the `part` "head" or "edge", or of both.
double reported_error(const Result& result, std::string_view part = "");

/// The file as it plays after an importer resamples every node at this rate.
Result resampled(Result result, double rate);

/// The metadata of a file's one effect, embedded or not.
const Json& effect_metadata(const Result& result);

/// A point of a bone over a clip.
std::function<Vec3(double)> point_path(const Scene& scene, std::string_view clip,
                                       std::string_view bone, const Vec3& point);

} // namespace trailbake::test
