// Options that say how closely a path is followed, and in what style.

#include "trailbake/bake/options/groups.h"
#include "trailbake/bake/options/values.h"

namespace trailbake {

std::vector<Option> smoothing_options() {
    const auto splines = value::choice<SplineKind>({{"none", SplineKind::none},
                                                    {"centripetal", SplineKind::centripetal},
                                                    {"catmull-rom", SplineKind::catmull_rom},
                                                    {"chordal", SplineKind::chordal},
                                                    {"bspline", SplineKind::bspline},
                                                    {"bezier", SplineKind::bezier}});
    return {option("tolerance", JOB_FIELD(smooth.tolerance), value::length({1e-6, 100}),
                   "How far keys and rows may leave the path")
                .always_recorded(),
            option("rate", JOB_FIELD(smooth.rate), value::number({0.01, 100000}, "HZ"),
                   "Sample the motion on this grid. Without it, sampling adapts to the tolerance"),
            option("spline", JOB_FIELD(smooth.spline), splines,
                   "How samples or points are joined; centripetal by default. On a clip, giving it "
                   "alone means --rate 30"),
            option("tension", JOB_FIELD(smooth.tension), value::number({-1, 1}),
                   "Tightens the spline: 1 gives straight lines"),
            option("subdivisions", JOB_FIELD(smooth.subdivisions), value::count({1, 10000}),
                   "Pieces between two samples. By default, as the tolerance needs"),
            option("segment-length", JOB_FIELD(smooth.segment_length), value::length({1e-6, 1e9}),
                   "The longest piece between two samples")};
}

void check_smoothing(const Job& job, const Given& given, bool has_spline) {
    given.only_if(has_spline, {"tension", "subdivisions", "segment-length"},
                  "without a spline. Add --spline");
    const SplineKind kind = spline_kind(job.smooth);
    given.only_if(kind != SplineKind::none && kind != SplineKind::bspline, {"tension"},
                  "on --spline none or bspline. Use catmull-rom, centripetal, chordal or bezier");
    given.one_of({"subdivisions", "segment-length"});
}

} // namespace trailbake
