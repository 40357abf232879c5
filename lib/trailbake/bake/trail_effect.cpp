#include "trailbake/bake/effect.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/bake/options/option.h"
#include "trailbake/trail/trail.h"

namespace trailbake {
namespace {

Json spans_json(const std::vector<Span>& spans) {
    Json json = Json::array();
    for (const Span& span : spans) {
        json.push_back({span.from, span.to});
    }
    return json;
}

Json trail_figures(const TrailReport& report) {
    const TrailErrors& errors = report.errors;
    const bool head_is_worst = errors.head && errors.head->distance > errors.edge.distance;
    Json error = measured_json(head_is_worst ? *errors.head : errors.edge);
    if (errors.head) {
        error["head"] = measured_json(*errors.head);
    }
    error["edge"] = measured_json(errors.edge);
    if (errors.edge_p99) {
        error["edge"]["percentile_99"] = to_micrometres(*errors.edge_p99);
    }
    return {{"clip", report.clip->name},
            {"duration", report.duration},
            {"windows", spans_json(report.windows)},
            {"cuts", spans_json(report.cuts)},
            {"length", report.length},
            {"peak_speed", report.peak_speed},
            {"error", error}};
}

} // namespace

Effect trail_effect(const SharedWork& work, const Performance& performance) {
    const Job& job = work.job;
    std::vector<TimingOptions> timings;
    timings.reserve(work.clip_jobs.size());
    for (const Job& own : work.clip_jobs) {
        timings.push_back(own.trail.timing);
    }
    Trail trail = bake_trail({performance.rig, performance.space, job.trail, job.smooth,
                              job.playback, work.look, timings},
                             performance.clips);
    Effect effect{.baked = std::move(trail.baked),
                  .sections = std::move(trail.sections),
                  .notes = std::move(trail.notes)};
    for (const TrailReport& report : trail.reports) {
        effect.clips.push_back(report.clip);
        effect.figures.push_back(trail_figures(report));
        if (!work.clip_jobs.empty()) {
            Json own = recorded_options(work.clip_jobs[report.clip - performance.clips.data()]);
            if (own != recorded_options(job)) {
                effect.figures.back()["options"] = std::move(own);
            }
        }
    }
    return effect;
}

} // namespace trailbake
