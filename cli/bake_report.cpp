#include "bake_report.h"

#include "platform.h"
#include "trailbake/core/context.h"

namespace trailbake::cli {
namespace {

const char* state_name(const BatchItem& item, bool check) {
    if (check && item.state == BatchItem::State::baked) {
        return std::filesystem::exists(item.path) ? "differs" : "missing";
    }
    constexpr std::array names{"unchanged", "baked", "empty", "failed"};
    return names[static_cast<std::size_t>(item.state)];
}

} // namespace

std::string json_report(const Batch& batch, bool check) {
    Json report{{"outputs", Json::array()},
                {"failures", all_failures(batch)},
                {"stale", mapped(batch.stale, to_text)}};
    for (const BatchItem& item : batch.items) {
        report["outputs"].push_back({{"path", to_text(item.path)},
                                     {"state", state_name(item, check)},
                                     {"error", item.record.error},
                                     {"bytes", item.record.bytes},
                                     {"counts", item.record.counts},
                                     {"summary", item.record.summary}});
    }
    return format_json(report);
}

decltype(BatchOptions::progress) make_progress(const ReportFlags& flags) {
    return [quiet = flags.quiet, terminal = messages_go_to_terminal(),
            shown = -1](double done, std::size_t inputs, const Path& finished) mutable {
        constexpr std::size_t width = 40;
        const double share = saturate(done / static_cast<double>(inputs));
        const auto percent = static_cast<int>(std::lround(share * 100));
        if (!quiet && !terminal && !finished.empty()) {
            say(fmt::format("[{:3}%] {}", percent, to_text(finished)));
        } else if (!quiet && terminal && percent != std::exchange(shown, percent)) {
            const std::string bar(static_cast<std::size_t>(share * width), '#');
            fmt::print(stderr, "\r[{:<{}}] {:3}%", bar, width, percent);
            if (percent == 100) {
                fmt::print(stderr, "\r{:{}}\r", "", width + 7);
            }
        }
    };
}

std::vector<std::string> all_failures(const Batch& batch) {
    std::vector<std::string> failures = batch.failures;
    for (const BatchItem& item : batch.items) {
        if (item.state == BatchItem::State::failed) {
            failures.push_back(item.record.summary);
        }
    }
    return failures;
}

Status tell_user(const Batch& batch, const ReportFlags& flags) {
    std::set<std::string> said; // Bakes of one character have the same to say about it.
    const auto note = [&](const std::string& line) {
        if ((!flags.quiet || line.find(warning_mark) != line.npos) && said.insert(line).second) {
            say(line);
        }
    };
    std::ranges::for_each(batch.notes, note);
    std::array<std::size_t, 4> counts{};
    for (const BatchItem& item : batch.items) {
        ++counts[static_cast<std::size_t>(item.state)];
        std::ranges::for_each(item.notes, note);
        if (item.state == BatchItem::State::baked && flags.check) {
            say(to_text(item.path) + ": " + state_name(item, true));
        } else if (item.state == BatchItem::State::baked) {
            note(to_text(item.path) + ": " + item.record.summary);
        }
    }
    for (const Path& path : batch.stale) {
        note(to_text(path) + ": no longer made by the recipe; --prune removes it");
    }
    const std::vector<std::string> failures = all_failures(batch);
    const std::size_t baked = counts[static_cast<std::size_t>(BatchItem::State::baked)];
    note(fmt::format("{} {}, {} unchanged, {} failed", baked, flags.check ? "out of date" : "baked",
                     counts[static_cast<std::size_t>(BatchItem::State::unchanged)],
                     failures.size()));
    for (const std::string& failure : failures) {
        say("error: " + failure);
    }
    if (flags.json) {
        print_data(json_report(batch, flags.check));
    }
    if (!failures.empty()) {
        return Status::failed;
    }
    return flags.check && baked > 0 ? Status::different : Status::done;
}

} // namespace trailbake::cli
