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

/// Whether all clips pass without the user's limits, and with keys at `rate` if there is one.
bool passes_unlimited(const Task& task, const Scene& scene, std::optional<double> rate) {
    const auto lift_limits = [&](Job& job) {
        PlaybackOptions& own = job.playback;
        own.joints = own.max_triangles = own.max_targets = std::nullopt;
        if (rate || own.key_rate.mode == KeyRate::Mode::rate) {
            own.key_rate = rate ? KeyRate{KeyRate::Mode::rate, *rate} : KeyRate();
        }
        job.smooth.tolerance = std::min(job.smooth.tolerance, SmoothOptions().tolerance);
    };
    Job job = task.shared->job;
    Casting casting = task.casting;
    lift_limits(job);
    for (auto& own : casting.clip_jobs) {
        lift_limits(own.second);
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

/// A sentence with the cheapest change of options that was seen to pass, or nothing.
std::string find_remedy(const Task& task, const Scene& scene, const Effect& effect,
                        const Performance& performance) {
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
    if (!limits.empty() && passes_unlimited(task, scene, std::nullopt)) {
        return fmt::format("To mend it, leave out {}. ", join(limits));
    }
    const std::optional<std::size_t> clip = worst_report(effect).clip;
    const bool has_own_rate = !(playback.embed && effect_format(job.output).keys_on_frames);
    if (clip && effect.baked.playback == Playback::skinned && has_own_rate &&
        playback.key_rate.mode != KeyRate::Mode::adaptive) {
        constexpr double highest_rate = 1000;
        const double rate =
            std::min(std::round(4 * performance.clips[*clip].clip.frame_rate), highest_rate);
        if (passes_unlimited(task, scene, rate)) {
            return fmt::format("To mend it, {}give --key-rate {:g} and import at that rate. ",
                               limits.empty() ? "" : "leave out " + join(limits) + ", ", rate);
        }
    }
    return "";
}

/// Empty if each clip is within --max-error, or without that within its own gate. Otherwise the
/// task without the clips that are not. Throws if none is left, or if the user set the limit.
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
    const std::string message =
        fmt::format("{}. {}To accept it, give --max-error {:.0f}mm", join(failures, "; "),
                    find_remedy(task, scene, effect, performance), std::floor(worst * 1000) + 1);
    if (limit || failures.size() == effect.reports.size()) {
        throw Error(message);
    }
    note("{}left out: {}", warning_mark, message);
    return rest;
}

EffectFile to_effect_file(Effect effect, const Performance& performance) {
    const Job& job = performance.common.job;
    const OutputFormat& format = effect_format(job.output);
    const auto is_between_frames = [](const Animation& animation) { return animation.rate == 0; };
    if (format.keys_on_frames && std::ranges::any_of(effect.baked.animations, is_between_frames)) {
        note("{} holds keys only on frames, and this bake has some between them. Between frames "
             "the error may be larger than reported",
             format.name);
    }
    EffectFile file{.name = job.name, .metadata = make_metadata(effect, performance)};
    for (const Report& report : effect.reports) {
        if (report.clip) {
            file.clips.push_back(host_clip(performance.clips[*report.clip]));
        }
    }
    file.baked = std::move(effect.baked);
    // A rope's rest pose is meant to show, and its chain's keys would be too small for Godot.
    if (format.keys_on_frames && file.baked.playback == Playback::skinned &&
        (job.kind == Kind::trail ||
         (job.playback.embed && job.playback.engine == Engine::unreal))) {
        shrink_bind_pose(file.baked);
    }
    const BladeOptions& blade = job.trail.blade;
    file.weapon = blade.weapon.file.empty() ? blade.mesh : to_text(blade.weapon.file.stem());
    file.sections = std::move(effect.sections);
    if (job.rope.in_pixels && format.has_sections) {
        convert_to_pixels(file);
    }
    return file;
}

// The clips of an effect share its mesh, so with one left out the others are baked again.
Share bake_task(const Task& task, const Scene& scene) {
    const Performance performance = perform(task.shared->job, task.casting, scene);
    if (performance.clips.empty() && !task.casting.clips.empty()) {
        return {};
    }
    if (!task.shared->baker) {
        return kind_row(task.shared->job.kind).make_share(performance);
    }
    Effect effect = task.shared->baker(performance);
    if (effect.reports.empty()) {
        return {};
    }
    if (const std::optional<Task> rest = apply_gate(task, scene, effect, performance)) {
        return bake_task(*rest, scene);
    }
    Share share{
        {.summary = (task.label.empty() ? "" : task.label + ": ") + summarise(effect, performance),
         .error = to_micrometres(worst_report(effect).error.distance)}};
    share.effect = to_effect_file(std::move(effect), performance);
    share.effect->metadata.at("counts").get_to(share.output.counts);
    return share;
}

void write_effects(Output& output, std::vector<EffectFile> effects, const Scene& scene,
                   const Job& job, bool is_pack) {
    const OutputFormat& format = effect_format(output.path);
    if (job.playback.engine == Engine::godot) {
        output.beside =
            godot_import_files(output.path, effects.front().metadata.value("key_rate", 30.0));
    }
    if (is_pack) {
        output.summary =
            fmt::format(", a pack of {} trails, {} vertices, {} triangles; worst error {:.2f} mm",
                        effects.size(), output.counts["vertices"], output.counts["triangles"],
                        output.error * 1000);
    }
    if (!job.playback.embed) {
        output.bytes = format.write(is_pack ? make_pack(std::move(effects), output.counts)
                                            : std::move(effects.front()));
        output.summary.insert(0, format_size(output.bytes.size()));
        return;
    }
    Embedding embedding = plan_embedding(std::move(effects), scene);
    output.summary += describe_embedding(embedding);
    output.bytes = format.embed(std::move(embedding));
    const auto sizes = std::minmax({output.bytes.size(), scene.bytes});
    output.summary.insert(0, fmt::format("{} ({} {})", format_size(output.bytes.size()),
                                         format_size(sizes.second - sizes.first),
                                         sizes.first == scene.bytes ? "added" : "less"));
}

std::vector<Output> bake_jobs(const std::vector<Job>& jobs) {
    Context shared;
    return in_context(shared, [&] {
        const Scene scene = load_input(jobs.front().import);
        const std::vector<std::vector<Task>> plan = plan_outputs(jobs, scene);
        const std::set<Path> read = shared.files;
        return mapped(plan, [&](const std::vector<Task>& tasks) {
            Output output = run_tasks(tasks, scene);
            append(output.files_read, read);
            return output;
        });
    });
}

/// Runs a task's work. Its notes and errors name the effect by `label`.
void run_heard(Output& output, const Task& task, const std::string& label, const Scene& scene,
               const std::function<void()>& work) {
    Context context;
    within_value(task.place, [&] {
        within(label, [&] { within_input(scene, [&] { in_context(context, work); }); });
    });
    for (const std::string& text : distinct(context.notes)) {
        output.notes.push_back(label.empty() ? text : fmt::format("{}: {}", label, text));
    }
    append(output.files_read, context.files);
}

Share bake_share(Task task, const Scene& scene, bool in_pack) {
    task.casting.in_pack = in_pack;
    Share share;
    try {
        run_heard(share.output, task, task.label, scene, [&] { share = bake_task(task, scene); });
    } catch (const Error& error) {
        share.failure = error;
        share.output.notes = {fmt::format("{}left out: {}", warning_mark, error.what())};
    }
    return share;
}

} // namespace

Output run_tasks(std::span<const Task> tasks, const Scene& scene) {
    const Job& job = tasks.front().shared->job;
    const bool is_pack = tasks.size() > 1 && can_be_packed(job);
    std::vector<Share> shares = mapped_in_parallel(
        tasks, [&](const Task& task) { return bake_share(task, scene, is_pack); });
    const bool may_leave_out =
        is_pack && !job.playback.max_error &&
        std::ranges::any_of(shares, [](const Share& share) { return share.effect.has_value(); });
    Output output{tasks.front().output};
    std::vector<EffectFile> effects;
    for (Share& share : shares) {
        if (share.failure && !may_leave_out) {
            throw Error(*share.failure);
        }
        if (!share.output.bytes.empty()) {
            share.output.path = output.path;
            return std::move(share.output);
        }
        append(output.notes, share.output.notes);
        append(output.files_read, share.output.files_read);
        output.error = std::max(output.error, share.output.error);
        for (const auto& count : share.output.counts) {
            output.counts[count.first] += count.second;
        }
        if (!share.output.summary.empty()) {
            output.summary += (effects.empty() ? ", " : "; then ") + share.output.summary;
        }
        if (share.effect) {
            effects.push_back(std::move(*share.effect));
        }
    }
    if (!effects.empty()) {
        run_heard(output, tasks.front(), "", scene,
                  [&] { write_effects(output, std::move(effects), scene, job, is_pack); });
    }
    return output;
}

std::vector<Output> bake(const Job& job) {
    return bake_jobs({finish_job(read_job(job))});
}

std::vector<Output> bake(const Request& request) {
    return bake_jobs(finish_request(request));
}

} // namespace trailbake
