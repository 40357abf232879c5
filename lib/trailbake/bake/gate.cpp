#include "trailbake/bake/plan.h"

namespace trailbake {
namespace {

Measured gated_error(const Report& report) {
    const Measured error = report.unstyled.value_or(report.error);
    return {to_micrometres(error.distance), error.time};
}

bool passes(const Report& report, const Job& job) {
    return gated_error(report).distance <= job.playback.max_error.value_or(report.gate);
}

struct Remedy {
    std::string advice;
    std::function<void(Job&)> apply;
};

/// From the cheapest for the user to the dearest. Each includes those before it.
std::vector<Remedy> possible_remedies(const Effect& effect, const Performance& performance) {
    const Job& job = performance.common.job;
    const PlaybackOptions& playback = job.playback;
    std::vector<std::string> limits;
    for (const auto& limit : {std::pair("--joints", playback.joints.has_value()),
                              {"--max-triangles", playback.max_triangles.has_value()},
                              {"--max-targets", playback.max_targets.has_value()},
                              {"--key-rate", playback.key_rate.mode == KeyRate::Mode::rate},
                              {"--tolerance", job.smooth.tolerance > SmoothOptions().tolerance}}) {
        if (limit.second) {
            limits.emplace_back(limit.first);
        }
    }
    const auto lift_limits = [](Job& changed) {
        PlaybackOptions& own = changed.playback;
        own.joints = own.max_triangles = own.max_targets = std::nullopt;
        own.key_rate = own.key_rate.mode == KeyRate::Mode::rate ? KeyRate() : own.key_rate;
        changed.smooth.tolerance = std::min(changed.smooth.tolerance, SmoothOptions().tolerance);
    };
    std::vector<Remedy> remedies;
    const std::string lifted = limits.empty() ? "" : "leave out " + join(limits);
    if (!limits.empty()) {
        remedies.push_back({lifted, lift_limits});
    }
    const std::optional<std::size_t> clip = worst_report(effect).clip;
    const bool has_own_rate = !(playback.embed && effect_format(job.output).keys_on_frames);
    if (clip && effect.baked.playback == Playback::skinned && has_own_rate &&
        playback.key_rate.mode != KeyRate::Mode::adaptive) {
        constexpr double highest_rate = 1000;
        const double rate =
            std::min(std::round(4 * performance.clips[*clip].clip.frame_rate), highest_rate);
        remedies.push_back({fmt::format("{}{}give --key-rate {:g} and import at that rate", lifted,
                                        lifted.empty() ? "" : ", ", rate),
                            [=](Job& changed) {
                                lift_limits(changed);
                                changed.playback.key_rate = {KeyRate::Mode::rate, rate};
                            }});
    }
    return remedies;
}

bool mends(const Remedy& remedy, const Task& task, const Scene& scene) {
    Job job = task.shared->job;
    Casting casting = task.casting;
    remedy.apply(job);
    for (auto& own : casting.clip_jobs) {
        remedy.apply(own.second);
    }
    try {
        Context unheard;
        const Effect effect =
            in_context(unheard, [&] { return task.shared->baker(perform(job, casting, scene)); });
        return std::ranges::all_of(effect.reports,
                                   [&](const Report& report) { return passes(report, job); });
    } catch (const Error&) {
        return false;
    }
}

} // namespace

std::optional<Task> apply_gate(const Task& task, const Scene& scene, const Effect& effect,
                               const Performance& performance) {
    const Job& job = task.shared->job;
    const std::optional<double>& limit = job.playback.max_error;
    std::vector<std::string> failures;
    Task rest = task;
    double worst = 0;
    for (const Report& report : effect.reports) {
        const Measured error = gated_error(report);
        worst = std::max(worst, error.distance);
        if (passes(report, job)) {
            continue;
        }
        failures.push_back(fmt::format("the error is {:.2f} mm at {:.3f} s, over {} {:g} mm",
                                       error.distance * 1000, error.time,
                                       limit ? "--max-error" : "the limit of",
                                       limit ? *limit * 1000 : std::round(report.gate * 1000)));
        if (report.clip) {
            const Performed& played = performance.clips[*report.clip];
            failures.back().insert(0, fmt::format("clip '{}': ", played.clip.name));
            std::erase(rest.casting.clips, played.chosen);
        }
    }
    if (failures.empty()) {
        return std::nullopt;
    }
    // A change of options is offered only if it was seen to pass.
    const std::vector<Remedy> remedies = possible_remedies(effect, performance);
    const auto remedy = std::ranges::find_if(
        remedies, [&](const Remedy& each) { return mends(each, task, scene); });
    const std::string message =
        fmt::format("{}. {}To accept it, give --max-error {:.0f}mm", join(failures, "; "),
                    remedy != remedies.end() ? fmt::format("To mend it, {}. ", remedy->advice) : "",
                    std::floor(worst * 1000) + 1);
    if (limit || failures.size() == effect.reports.size()) {
        throw Error(message);
    }
    note("{}left out: {}", warning_mark, message);
    return rest;
}

} // namespace trailbake
