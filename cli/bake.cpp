#include "bake_report.h"
#include "platform.h"
#include "save.h"
#include "trailbake/bake/ours.h"
#include "trailbake/core/context.h"
#include "trailbake/core/paths.h"

#include <CLI/CLI.hpp>
#include <tbb/global_control.h>
#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

namespace trailbake::cli {
namespace {

using State = BatchItem::State;

struct BakeFlags {
    std::string recipe;
    int jobs = tbb::info::default_concurrency();
    ReportFlags report;
    bool force = false;
    bool prune = false;
    bool schema = false;
    std::string depfile;
    std::string stamp;
    std::string state;
};

void write_items(Batch& batch) {
    in_parallel(batch.items.size(), [&](std::size_t index) {
        BatchItem& item = batch.items[index];
        try {
            if (item.state == State::baked) {
                save_file(item.path, item.bytes());
            }
            save_missing(item.beside);
        } catch (const Error& error) {
            item.state = State::failed;
            item.record.summary = item.place + ": " + error.what();
        }
    });
}

/// Only a file that still holds what we wrote is ours to delete.
void prune_stale(Batch& batch, const Recipe& recipe) {
    std::erase_if(batch.stale, [&](const Path& path) {
        const std::string name = real_name(recipe.path, path);
        if (file_hash(path) != batch.ledger.made.at(name)) {
            batch.notes.push_back(to_text(path) + ": not removed, since it has been edited");
            return false;
        }
        if (std::error_code problem; !std::filesystem::remove(path, problem) && problem) {
            batch.failures.push_back(
                fmt::format("{}: cannot remove the file: {}. Check its permissions", to_text(path),
                            problem.message()));
            return false;
        }
        batch.ledger.made.erase(name);
        batch.notes.push_back(to_text(path) + ": removed");
        return true;
    });
}

/// With a stamp, the outputs are dependencies too: a missing or edited one runs the recipe again.
std::string depfile_text(const Batch& batch, const Recipe& recipe, const BakeFlags& flags) {
    std::set<Path> read = batch.files_read;
    read.insert(recipe.folders.begin(), recipe.folders.end());
    std::vector<Path> dependencies = paths_to_watch(read);
    std::vector<Path> targets;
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

/// A slip in a build script must not cost the file that it names.
void require_kind(std::string_view flag, const Path& path, bool (*is_kind)(std::string_view)) {
    if (!path.empty() && !may_replace(path, is_kind)) {
        fail("--{0}: {1} is there already, and is not a {0} of trailbake's. Give another name, or "
             "delete it",
             flag, to_text(path));
    }
}

/// The state, the depfile and the stamp must each be a file of its own.
void check_side_outputs(const Batch& batch, const std::vector<Path>& side_outputs) {
    const std::vector<Path> inputs(batch.files_read.begin(), batch.files_read.end());
    std::set<std::string> taken;
    for (const BatchItem& item : batch.items) {
        taken.insert(path_identity(item.path));
    }
    for (const Path& path : side_outputs) {
        if (path.empty()) {
            continue;
        }
        refuse_to_replace(path, inputs);
        if (!taken.insert(path_identity(path)).second) {
            fail("{}: the recipe writes this file too. Give it another name", to_text(path));
        }
    }
}

void save_if_changed(const Path& path, const std::string& text) {
    if (file_hash(path) != content_hash(text)) {
        save_file(path, text);
    }
}

void save_ledger(Batch& batch, const Recipe& recipe, const Path& state) {
    // Read again, since a recipe that shares the state may have run meanwhile.
    Ledgers ledgers = load_ledgers(state);
    ledgers[ledger_key(recipe.path)] = batch.ledger;
    try {
        save_if_changed(state, format_ledgers(ledgers, state));
    } catch (const Error& error) {
        batch.notes.push_back(
            fmt::format("{}, or use --state. Until then all is baked each time", error.what()));
    }
}

/// The state and the stamp come last, so a run that is cut short leaves neither.
void write_everything(Batch& batch, const Recipe& recipe, const BakeFlags& flags,
                      const Path& state) {
    check_side_outputs(batch, {state, to_path(flags.depfile), to_path(flags.stamp)});
    const std::string depfile = flags.depfile.empty() ? "" : depfile_text(batch, recipe, flags);
    std::set<Path> folders{real_path(state).parent_path()};
    for (const BatchItem& item : batch.items) {
        folders.insert(
            (item.state == State::baked ? real_path(item.path) : "." / item.path).parent_path());
    }
    std::ranges::for_each(folders, clear_temporaries);
    write_items(batch);
    claim_outputs(recipe, batch);
    if (!all_failures(batch).empty()) {
        batch.stale.clear(); // What failed may be what replaces them.
    }
    if (flags.prune) {
        prune_stale(batch, recipe);
    }
    save_ledger(batch, recipe, state);
    if (!flags.depfile.empty()) {
        save_if_changed(to_path(flags.depfile), depfile);
    }
    if (!flags.stamp.empty() && all_failures(batch).empty()) {
        touch_file(to_path(flags.stamp));
    }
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
    const Path state = flags.state.empty() ? ledger_path(recipe.path) : to_path(flags.state);
    Spool spool;
    // A check replaces nothing, so to it any file that is in the way only differs.
    BatchOptions options{.check = flags.report.check,
                         .force = flags.force || flags.report.check,
                         .progress = make_progress(flags.report)};
    options.stash = [&](const Bytes& bytes) {
        return flags.report.check ? nullptr : spool.keep(bytes);
    };
    if (!flags.report.check) {
        // Under its usual name the state is ours, however it is damaged.
        if (real_path(state) != ledger_key(ledger_path(recipe.path))) {
            require_kind("state", state, is_state);
        }
        require_kind("depfile", to_path(flags.depfile), is_depfile);
        options.others = load_ledgers(state);
        options.ledger = std::move(options.others[ledger_key(recipe.path)]);
        options.others.erase(ledger_key(recipe.path));
        options.program = file_hash(program_path());
    }

    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism,
                                      static_cast<std::size_t>(flags.jobs));
    return tbb::task_arena(flags.jobs).execute([&] {
        Batch batch = run_batch(recipe, options);
        if (!flags.report.check) {
            write_everything(batch, recipe, flags, state);
        }
        return tell_user(batch, flags.report);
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
        "--check", flags->report.check, "Write nothing; exit 1 if an output is missing or differs");
    command
        ->add_flag("--force", flags->force,
                   "Bake even what has not changed, and replace any file in the way")
        ->excludes(check);
    command->add_flag("--prune", flags->prune, "Delete outputs that the recipe no longer makes")
        ->excludes(check);
    add_file("--depfile", flags->depfile, "List the files read, for Make or Ninja")
        ->excludes(check);
    add_file("--stamp", flags->stamp, "Touch this on success, and make it the depfile's target")
        ->excludes(check);
    add_file("--state", flags->state, "Where to record what was baked; by default RECIPE.state")
        ->excludes(check);
    command->add_flag("-q,--quiet", flags->report.quiet,
                      "Print only failures, differences and warnings");
    command->add_flag("--json", flags->report.json, "Print a report of every output");
    command->add_flag("--schema", flags->schema, "Print the JSON Schema of recipes")
        ->excludes(recipe);
    command->footer(R"(Examples:
  trailbake trail hero.glb --clip '*' --blade Sword -o 'fx/{clip}.glb' --print-recipe > effects.json
  trailbake bake effects.json -j 8
  trailbake bake effects.json --check)");
    return {command, [flags] { return bake_recipe(*flags); }};
}

} // namespace trailbake::cli
