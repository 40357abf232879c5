#include "command.h"
#include "platform.h"
#include "save.h"
#include "spool.h"

#include "trailbake/bake/plan.h"
#include "trailbake/batch/batch.h"
#include "trailbake/batch/depfile.h"
#include "trailbake/batch/schema.h"
#include "trailbake/core/error.h"
#include "trailbake/core/json.h"

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>
#include <tbb/global_control.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

namespace trailbake::cli {
namespace {

using State = BatchItem::State;

struct BakeFlags {
    std::string recipe;
    int jobs = tbb::info::default_concurrency();
    bool check = false;
    bool force = false;
    bool prune = false;
    bool quiet = false;
    bool json = false;
    bool schema = false;
    std::string depfile;
    std::string stamp;
    std::string state;
};

/// A bar that redraws itself on a terminal, and a line for each input in a log.
auto make_progress(const BakeFlags& flags) {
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

void write_items(Batch& batch) {
    tbb::parallel_for_each(batch.items, [](BatchItem& item) {
        try {
            if (item.state == State::baked) {
                save_file(item.path, item.bytes());
            }
        } catch (const Error& error) {
            item.state = State::failed;
            item.record.summary = error.what();
        }
    });
}

/// Only a file that still holds what we wrote is ours to delete.
void prune_stale(Batch& batch, const Recipe& recipe) {
    std::erase_if(batch.stale, [&](const Path& path) {
        const std::string name = ledger_name(recipe, path);
        if (file_hash(path) != batch.ledger.outputs.at(name).hash) {
            batch.notes.push_back(to_text(path) + ": not removed, since it has been edited");
            return false;
        }
        std::filesystem::remove(path);
        batch.ledger.outputs.erase(name);
        batch.notes.push_back(to_text(path) + ": removed");
        return true;
    });
}

/// With a stamp, the outputs are dependencies too: a missing or edited one runs the recipe again.
std::string depfile_text(const Batch& batch, const Recipe& recipe, const BakeFlags& flags) {
    std::vector<Path> targets;
    std::vector<Path> dependencies;
    std::copy_if(batch.files_read.begin(), batch.files_read.end(), std::back_inserter(dependencies),
                 [](const Path& path) { return std::filesystem::exists(path); });
    dependencies.insert(dependencies.end(), recipe.folders.begin(), recipe.folders.end());
    for (const BatchItem& item : batch.items) {
        if (item.state != State::empty) {
            (flags.stamp.empty() ? targets : dependencies).push_back(item.path);
        }
    }
    if (!flags.stamp.empty()) {
        targets = {to_path(flags.stamp)};
    }
    return format_depfile(targets, dependencies);
}

void check_side_outputs(const Batch& batch, const std::vector<Path>& side_outputs) {
    std::vector<Path> taken(batch.files_read.begin(), batch.files_read.end());
    for (const Path& path : side_outputs) {
        refuse_to_replace(path, taken);
        for (const BatchItem& item : batch.items) {
            if (item.path.filename() == path.filename() &&
                path_identity(item.path) == path_identity(path)) {
                fail("{}: the recipe writes this file too. Give it another name", to_text(path));
            }
        }
    }
}

void save_if_changed(const Path& path, const std::string& text) {
    if (!file_holds(path, text)) {
        save_file(path, text);
    }
}

std::vector<std::string> all_failures(const Batch& batch) {
    std::vector<std::string> failures = batch.failures;
    for (const BatchItem& item : batch.items) {
        if (item.state == State::failed) {
            failures.push_back(item.place + ": " + item.record.summary);
        }
    }
    return failures;
}

/// The ledger and the stamp come last, so a run that is cut short leaves neither.
void write_everything(Batch& batch, const Recipe& recipe, const BakeFlags& flags,
                      const Path& ledger) {
    check_side_outputs(batch, {ledger, to_path(flags.depfile), to_path(flags.stamp)});
    const std::string depfile = flags.depfile.empty() ? "" : depfile_text(batch, recipe, flags);
    write_items(batch);
    if (flags.prune) {
        prune_stale(batch, recipe);
    }
    try {
        save_if_changed(ledger, format_ledger(batch.ledger));
    } catch (const Error& error) {
        batch.notes.push_back(
            fmt::format("{}, or use --state. Until then all is baked each time", error.what()));
    }
    if (!flags.depfile.empty()) {
        save_if_changed(to_path(flags.depfile), depfile);
    }
    if (!flags.stamp.empty() && all_failures(batch).empty()) {
        save_file(to_path(flags.stamp), "");
        // Renaming it into place has just touched its folder, which may be a dependency.
        std::filesystem::last_write_time(to_path(flags.stamp),
                                         std::filesystem::file_time_type::clock::now());
    }
}

const char* state_name(const BatchItem& item, bool check) {
    if (check && item.state == State::baked) {
        return std::filesystem::exists(item.path) ? "differs" : "missing";
    }
    constexpr std::array names{"unchanged", "baked", "empty", "failed"};
    return names[static_cast<std::size_t>(item.state)];
}

std::string json_report(const Batch& batch, bool check) {
    Json report{
        {"outputs", Json::array()}, {"failures", all_failures(batch)}, {"stale", Json::array()}};
    for (const BatchItem& item : batch.items) {
        report["outputs"].push_back({{"path", to_text(item.path)},
                                     {"state", state_name(item, check)},
                                     {"error", item.record.error},
                                     {"summary", item.record.summary}});
    }
    for (const Path& path : batch.stale) {
        report["stale"].push_back(to_text(path));
    }
    return format_json(report);
}

Status tell_user(const Batch& batch, const BakeFlags& flags) {
    const auto note = [&](const std::string& line) {
        if (!flags.quiet) {
            say(line);
        }
    };
    std::for_each(batch.notes.begin(), batch.notes.end(), note);
    std::array<std::size_t, 4> counts{};
    for (const BatchItem& item : batch.items) {
        ++counts[static_cast<std::size_t>(item.state)];
        std::for_each(item.notes.begin(), item.notes.end(), note);
        if (item.state == State::baked && flags.check) {
            say(to_text(item.path) + ": " + state_name(item, true));
        } else if (item.state == State::baked) {
            note(to_text(item.path) + ": " + item.record.summary);
        }
    }
    for (const Path& path : batch.stale) {
        note(to_text(path) + ": no longer made by the recipe; --prune removes it");
    }
    const std::vector<std::string> failures = all_failures(batch);
    const std::size_t baked = counts[static_cast<std::size_t>(State::baked)];
    note(fmt::format("{} {}, {} unchanged, {} failed", baked, flags.check ? "out of date" : "baked",
                     counts[static_cast<std::size_t>(State::unchanged)], failures.size()));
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

Status bake_recipe(const BakeFlags& flags) {
    if (flags.schema) {
        print_data(recipe_schema());
        return Status::done;
    }
    if (flags.recipe.empty()) {
        fail("there is no recipe. Name one; --print-recipe makes one from a trail or rope command");
    }
    const Recipe recipe = load_recipe(to_path(flags.recipe));
    const Path ledger = flags.state.empty() ? ledger_path(recipe.path) : to_path(flags.state);
    Spool spool;
    BatchOptions options{.progress = make_progress(flags)};
    options.stash = [&](const Bytes& bytes) { return flags.check ? nullptr : spool.keep(bytes); };
    if (!flags.check) {
        options.ledger = load_ledger(ledger);
        options.program = file_hash(program_path());
    }
    if (flags.force) {
        options.ledger.inputs.clear();
        for (auto& output : options.ledger.outputs) {
            output.second.key.clear();
        }
    }

    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                      static_cast<std::size_t>(flags.jobs));
    return tbb::task_arena(flags.jobs).execute([&] {
        Batch batch = run_batch(recipe, options);
        if (!flags.check) {
            write_everything(batch, recipe, flags, ledger);
        }
        return tell_user(batch, flags);
    });
}

} // namespace

Command add_bake(CLI::App& app) {
    CLI::App* command = app.add_subcommand("bake", "Bake all that a recipe lists and has changed");
    const auto flags = std::make_shared<BakeFlags>();
    const auto add_file = [&](const char* name, std::string& path, const char* help) {
        return command->add_option(name, path, help)->type_name("FILE");
    };
    CLI::Option* recipe = add_file("RECIPE", flags->recipe, "A JSON recipe");
    command->add_option("-j,--jobs", flags->jobs, "Threads; by default one for each core")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    CLI::Option* check = command->add_flag(
        "--check", flags->check, "Write nothing; exit 1 if an output is missing or differs");
    command->add_flag("--force", flags->force, "Bake even what has not changed")->excludes(check);
    command->add_flag("--prune", flags->prune, "Delete outputs that the recipe no longer makes")
        ->excludes(check);
    add_file("--depfile", flags->depfile, "List the files read, for Make or Ninja")
        ->excludes(check);
    add_file("--stamp", flags->stamp, "Touch this on success, and make it the depfile's target")
        ->excludes(check);
    add_file("--state", flags->state, "Where to record what was baked; by default RECIPE.state")
        ->excludes(check);
    command->add_flag("-q,--quiet", flags->quiet, "Print only failures and differences");
    command->add_flag("--json", flags->json, "Print a report of every output");
    command->add_flag("--schema", flags->schema, "Print the JSON Schema of recipes")
        ->excludes(recipe);
    command->footer(R"(Examples:
  trailbake trail hero.glb --clip '*' --blade Sword -o 'fx/{clip}.glb' --print-recipe > effects.json
  trailbake bake effects.json -j 8
  trailbake bake effects.json --check)");
    return {command, [flags] { return bake_recipe(*flags); }};
}

} // namespace trailbake::cli
