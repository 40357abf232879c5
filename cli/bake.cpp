#include "bake_report.h"
#include "platform.h"
#include "save.h"
#include "spool.h"

#include "trailbake/bake/output_names.h"
#include "trailbake/batch/depfile.h"
#include "trailbake/batch/keys.h"
#include "trailbake/batch/schema.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/files.h"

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
    if (file_hash(path) != content_hash(text)) {
        save_file(path, text);
    }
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
    BatchOptions options{.progress = make_progress(flags.report)};
    options.stash = [&](const Bytes& bytes) {
        return flags.report.check ? nullptr : spool.keep(bytes);
    };
    if (!flags.report.check) {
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
        if (!flags.report.check) {
            write_everything(batch, recipe, flags, ledger);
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
    command->add_flag("--force", flags->force, "Bake even what has not changed")->excludes(check);
    command->add_flag("--prune", flags->prune, "Delete outputs that the recipe no longer makes")
        ->excludes(check);
    add_file("--depfile", flags->depfile, "List the files read, for Make or Ninja")
        ->excludes(check);
    add_file("--stamp", flags->stamp, "Touch this on success, and make it the depfile's target")
        ->excludes(check);
    add_file("--state", flags->state, "Where to record what was baked; by default RECIPE.state")
        ->excludes(check);
    command->add_flag("-q,--quiet", flags->report.quiet, "Print only failures and differences");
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
