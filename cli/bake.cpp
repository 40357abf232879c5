#include "command.h"
#include "platform.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>

namespace trailbake::cli {
namespace {

using State = BatchItem::State;

struct BakeFlags {
    std::string recipe;
    int jobs = tbb::info::default_concurrency();
    bool check = false; ///< Nothing is written, and a baked item is one that is out of date.
    bool quiet = false;
    bool json = false;
    bool force = false;
    bool prune = false;
    bool schema = false;
    std::string depfile;
    std::string stamp;
    std::string state;
};

/// Keeps bytes out of memory, in a file that has no name and so goes when the process does.
class Spool {
public:
    /// Returns the way to get the bytes back while this spool lives. Any thread may call either.
    std::function<Bytes()> keep(const Bytes& bytes) {
        const std::scoped_lock lock(mutex);
        if (!file) {
            std::error_code missing;
            const Path folder = std::filesystem::temp_directory_path(missing);
            file.reset(missing ? nullptr : open_passing_file(folder));
        }
        std::fpos_t position{};
        if (!file || std::fseek(file.get(), 0, SEEK_END) != 0 ||
            std::fgetpos(file.get(), &position) != 0 ||
            std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
            std::fflush(file.get()) != 0) {
            fail("cannot write to the system's temporary folder. Check its free space, or name "
                 "another in TMPDIR (TMP on Windows)");
        }
        return [this, position, size = bytes.size()] {
            Bytes kept(size, '\0');
            const std::scoped_lock reading(mutex);
            if (std::fsetpos(file.get(), &position) != 0 ||
                std::fread(kept.data(), 1, size, file.get()) != size) {
                fail("cannot read back from the system's temporary folder. Check that disk");
            }
            return kept;
        };
    }

private:
    std::mutex mutex;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{nullptr, std::fclose};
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
    std::set<std::string> taken;
    for (const BatchItem& item : batch.items) {
        taken.insert(path_identity(item.path));
    }
    for (const Path& path : side_outputs) {
        if (path.empty()) {
            continue;
        }
        refuse_to_replace(path, batch.files_read);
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
    const std::string depfile =
        flags.depfile.empty() ? "" : format_depfile(recipe, batch, to_path(flags.stamp));
    std::set<Path> folders{real_path(state).parent_path()};
    for (const BatchItem& item : batch.items) {
        folders.insert(
            (item.state == State::baked ? real_path(item.path) : "." / item.path).parent_path());
    }
    std::ranges::for_each(folders, clear_temporaries);
    write_items(batch);
    for (const BatchItem& item : batch.items) {
        if (item.state == State::baked || item.state == State::unchanged) {
            batch.ledger.made[real_name(recipe.path, item.path)] = item.record.hash;
        }
    }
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

const char* state_name(const BatchItem& item, bool check) {
    if (check && item.state == State::baked) {
        return std::filesystem::exists(item.path) ? "differs" : "missing";
    }
    constexpr std::array names{"unchanged", "baked", "empty", "failed"};
    return names[static_cast<std::size_t>(item.state)];
}

/// Prints what came of a batch, with its failures last.
Status tell_user(const Batch& batch, const BakeFlags& flags) {
    std::set<std::string> said; // Bakes of one character have the same to say about it.
    const auto note = [&](const std::string& line) {
        if ((!flags.quiet || line.find(warning_mark) != line.npos) && said.insert(line).second) {
            say(line);
        }
    };
    std::ranges::for_each(batch.notes, note);
    for (const BatchItem& item : batch.items) {
        std::ranges::for_each(item.notes, note);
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
    const auto baked = std::ranges::count(batch.items, State::baked, &BatchItem::state);
    const auto unchanged = std::ranges::count(batch.items, State::unchanged, &BatchItem::state);
    note(fmt::format("{} {}, {} unchanged, {} failed", baked, flags.check ? "out of date" : "baked",
                     unchanged, failures.size()));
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
    const Path state = flags.state.empty() ? ledger_path(recipe.path) : to_path(flags.state);
    Spool spool;
    // A check replaces nothing, so to it any file that is in the way only differs.
    BatchOptions options{.check = flags.check,
                         .force = flags.force || flags.check,
                         .progress = make_progress(flags)};
    options.stash = [&](const Bytes& bytes) { return flags.check ? nullptr : spool.keep(bytes); };
    if (!flags.check) {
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
        if (!flags.check) {
            write_everything(batch, recipe, flags, state);
        }
        return tell_user(batch, flags);
    });
}

} // namespace

Command add_bake(CLI::App& app) {
    CLI::App* command = app.add_subcommand("bake", "Bake all that a recipe lists and has changed");
    const auto flags = std::make_shared<BakeFlags>();
    CLI::Option* recipe = add_word(*command, "RECIPE", "FILE", flags->recipe, "A JSON recipe");
    command->add_option("-j,--jobs", flags->jobs, "Threads; by default one for each core")
        ->check(CLI::Range(1, 1024).description(""))
        ->type_name("N");
    CLI::Option* check = command->add_flag(
        "--check", flags->check, "Write nothing; exit 1 if an output is missing or differs");
    command->add_flag("--force", flags->force,
                      "Bake even what has not changed, and replace any file in the way");
    command->add_flag("--prune", flags->prune, "Delete outputs that the recipe no longer makes");
    add_word(*command, "--depfile", "FILE", flags->depfile,
             "List the files read, for Make or Ninja");
    add_word(*command, "--stamp", "FILE", flags->stamp,
             "Touch this on success, and make it the depfile's target");
    add_word(*command, "--state", "FILE", flags->state,
             "Where to record what was baked; by default RECIPE.state");
    for (const char* name : {"--force", "--prune", "--depfile", "--stamp", "--state"}) {
        command->get_option(name)->excludes(check);
    }
    command->add_flag("-q,--quiet", flags->quiet, "Print only failures, differences and warnings");
    command->add_flag("--json", flags->json, "Print a report of every output");
    command->add_flag("--schema", flags->schema, "Print the JSON Schema of recipes")
        ->excludes(recipe);
    command->footer(R"(Examples:
  trailbake trail hero.glb --clip '*' --blade Sword -o 'fx/{clip}.glb' --print-recipe > effects.json
  trailbake bake effects.json -j 8
  trailbake bake effects.json --check)");
    return {command, [flags] { return bake_recipe(*flags); }};
}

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

} // namespace trailbake::cli
