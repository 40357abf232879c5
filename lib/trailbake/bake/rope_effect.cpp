#include "trailbake/bake/effect.h"
#include "trailbake/bake/metadata.h"
#include "trailbake/rope/rope.h"

namespace trailbake {
namespace {

Json line_json(const std::vector<Vec3>& points) {
    Json json = Json::array();
    for (const Vec3& point : points) {
        json.push_back(to_json(point));
    }
    return json;
}

/// A share of a whole, rounded up as a distance is.
Json share_json(const Measured& measured) {
    const Json rounded = measured_json(measured);
    return {{"share", rounded.at("distance")}, {"time", rounded.at("time")}};
}

Json rope_figures(const RopeReport& report) {
    const RopeErrors& errors = report.errors;
    Json figures = Json::object();
    if (report.clip) {
        figures["clip"] = report.clip->name;
    }
    Json error = measured_json(errors.vertex);
    if (report.duration > 0) {
        figures["duration"] = report.duration;
        error["start"] = measured_json(errors.start);
        error["width"] = share_json(errors.width);
    }
    figures["stretch"] = share_json(errors.length);
    figures["error"] = error;
    return figures;
}

} // namespace

Effect rope_effect(const SharedWork& work, const Performance& performance) {
    const Job& job = work.job;
    const bool is_json = extension_of(to_path(job.output)) == ".json";
    Rope rope = bake_rope({performance.rig, performance.space, job.rope, job.smooth, job.playback,
                           is_json ? Playback::morph : Playback::skinned},
                          performance.clips);
    Effect effect{.baked = std::move(rope.baked), .notes = std::move(rope.notes)};
    for (const RopeReport& report : rope.reports) {
        if (report.clip) {
            effect.clips.push_back(report.clip);
        }
        effect.figures.push_back(rope_figures(report));
    }
    effect.common = {{"length", rope.length},
                     {"rest_length", rope.rest_length},
                     {"tile_length", rope.tile_length},
                     {"centre_line", line_json(rope.outline.centre)},
                     {"left_edge", line_json(rope.outline.left)},
                     {"right_edge", line_json(rope.outline.right)}};
    return effect;
}

} // namespace trailbake
