#include "trailbake/batch/batch.h"

#include "trailbake/bake/ours.h"

namespace trailbake {
namespace {

/// Those that the batch makes or reads.
std::vector<Path> live_files(const Batch& batch) {
    std::vector<Path> files(batch.files_read.begin(), batch.files_read.end());
    for (const BatchItem& item : batch.items) {
        if (item.state != BatchItem::State::empty) {
            files.push_back(item.path);
        }
    }
    return files;
}

std::set<std::string> files_in_use(const Batch& batch, const Ledgers& others) {
    const std::vector<std::string> own = mapped(live_files(batch), path_identity);
    std::set<std::string> in_use(own.begin(), own.end());
    for (const auto& other : others) {
        const Path folder = other.first.parent_path();
        for (const auto& output : other.second.outputs) {
            in_use.insert(path_identity(folder / to_path(output.first)));
            for (const auto& file : output.second.files) {
                in_use.insert(path_identity(folder / to_path(file.first)));
            }
        }
    }
    return in_use;
}

/// Windows and macOS take "É" and "é" for one name, by rules that only the file system knows.
void keep_other_spellings(Batch& batch) {
    if (batch.stale.empty()) {
        return;
    }
    std::error_code missing;
    std::multimap<std::uintmax_t, Path> by_size;
    for (const Path& file : live_files(batch)) {
        by_size.emplace(std::filesystem::file_size(file, missing), file);
    }
    std::erase_if(batch.stale, [&](const Path& path) {
        const auto alike = by_size.equal_range(std::filesystem::file_size(path, missing));
        return std::any_of(alike.first, alike.second, [&](const auto& live) {
            return std::filesystem::equivalent(path, live.second, missing);
        });
    });
}

/// Throws if the file at `output` is neither what the state recorded nor a bare effect. A fresh
/// checkout has its goldens, and no state to say whose they are.
void refuse_foreign_output(const Recipe& recipe, const BatchOptions& options, const Path& output) {
    const auto is_ours = [&](const Bytes& bytes) {
        const std::string hash = content_hash(bytes);
        const auto has_made = [&](const Path& maker, const Ledger& ledger) {
            const auto made = ledger.made.find(real_name(maker, output));
            return made != ledger.made.end() && made->second == hash;
        };
        const auto other_made = [&](const auto& other) {
            return has_made(other.first, other.second);
        };
        return has_made(recipe.path, options.ledger) ||
               std::ranges::any_of(options.others, other_made) ||
               contents_of(bytes, output).is_bare;
    };
    refuse_foreign_file(output, is_ours,
                        "Give the bake another output, or replace the file with --force");
}

/// Carries the files that earlier runs made into the batch's ledger, and lists the stale ones.
void find_stale(const Recipe& recipe, const BatchOptions& options, Batch& batch) {
    const std::set<std::string> in_use = files_in_use(batch, options.others);
    for (const auto& made : options.ledger.made) {
        const Path path = from_ledger(recipe, made.first);
        // Where a link has taken the place of the file or its folder, the file is another one.
        std::error_code missing;
        const bool is_there = std::filesystem::is_regular_file(path, missing) &&
                              real_name(recipe.path, path) == made.first;
        const auto made_too = [&](const auto& other) {
            return other.second.made.contains(real_name(other.first, path));
        };
        if (!is_there || std::ranges::any_of(options.others, made_too)) {
            continue;
        }
        batch.ledger.made.insert(made);
        // While any bake is unplanned, there is no telling what it makes.
        if (batch.failures.empty() && !in_use.contains(path_identity(path))) {
            batch.stale.push_back(path);
        }
    }
    keep_other_spellings(batch);
}

/// One input of the recipe, and what came of it.
struct Input : InputPlan {
    std::string key;
    std::vector<BatchItem> items;

    const ImportOptions& import() const { return bakes.front()->job.import; }
};

struct Run {
    const Recipe& recipe;
    const BatchOptions& options;
    std::size_t inputs = 0;
    InputHashes hashes;
    std::mutex progress_mutex;
    double done = 0;
};

void advance(Run& run, double share, const Path& finished = {}) {
    const std::scoped_lock lock(run.progress_mutex);
    run.done += share;
    run.options.progress(run.done, run.inputs, finished);
}

std::vector<Input> group_by_input(const Recipe& recipe) {
    std::vector<Input> inputs;
    std::multimap<Path, std::size_t> by_path;
    for (const RecipeBake& bake : recipe.bakes) {
        const ImportOptions& import = bake.job.import;
        const auto range = by_path.equal_range(import.input);
        auto found = std::find_if(range.first, range.second, [&](const auto& entry) {
            return inputs[entry.second].import() == import;
        });
        if (found == range.second) {
            found = by_path.emplace(import.input, inputs.size());
            inputs.emplace_back();
        }
        inputs[found->second].bakes.push_back(&bake);
    }
    return inputs;
}

/// The item for an output whose files are all as its record has them.
std::optional<BatchItem> unchanged_item(Run& run, const std::string& name, const std::string& key) {
    const auto found = run.options.ledger.outputs.find(name);
    if (run.options.force || found == run.options.ledger.outputs.end() ||
        found->second.key != key) {
        return std::nullopt;
    }
    const OutputRecord& record = found->second;
    for (const auto& file : record.files) {
        if (run.hashes.of(from_ledger(run.recipe, file.first)) != file.second) {
            return std::nullopt;
        }
    }
    const Path path = from_ledger(run.recipe, name);
    if (record.hash.empty()) {
        return BatchItem{path, BatchItem::State::empty, record};
    }
    return file_hash(path) == record.hash
               ? std::optional(BatchItem{path, BatchItem::State::unchanged, record})
               : std::nullopt;
}

bool take_from_ledger(Run& run, Input& input) {
    const auto found = run.options.ledger.inputs.find(input.key);
    if (run.options.force || found == run.options.ledger.inputs.end()) {
        return false;
    }
    std::vector<BatchItem> items;
    for (const auto& output : found->second.outputs) {
        std::optional<BatchItem> item = unchanged_item(run, output.first, output.second);
        if (!item) {
            return false;
        }
        items.push_back(std::move(*item));
    }
    input.items = std::move(items);
    input.patterns = found->second.patterns;
    return true;
}

template <class Paths>
void note_files(Run& run, OutputRecord& record, const Paths& files) {
    for (const Path& file : files) {
        record.files[ledger_name(run.recipe, file)] = run.hashes.of(plain_path(file));
    }
}

BatchItem bake_item(Run& run, const Target& target, const Scene& scene, const Context& loading) {
    const Path& path = target.tasks.front().output;
    const std::string key = target_key(run.options.program, run.recipe, target);
    if (std::optional<BatchItem> item = unchanged_item(run, ledger_name(run.recipe, path), key)) {
        return std::move(*item);
    }
    BatchItem item{path, BatchItem::State::empty, {key}};
    note_files(run, item.record, loading.files);
    note_files(run, item.record, target.files);
    try {
        Output output = run_tasks(target.tasks, scene);
        note_files(run, item.record, output.files_read);
        item.notes = std::move(output.notes);
        item.beside = std::move(output.beside);
        describe_output(item.record, output);
        if (output.bytes.empty() && run.options.check && holds_effect(path)) {
            item.state = BatchItem::State::baked;
        } else if (!output.bytes.empty()) {
            item.record.hash = content_hash(output.bytes);
            const bool same = file_hash(path) == item.record.hash;
            if (!same && !run.options.force) {
                within_value(target.tasks.front().place,
                             [&] { refuse_foreign_output(run.recipe, run.options, path); });
            }
            item.state = same ? BatchItem::State::unchanged : BatchItem::State::baked;
            item.bytes = same ? nullptr : run.options.stash(output.bytes);
        }
    } catch (const Error& error) {
        item.state = BatchItem::State::failed;
        item.record.summary = describe_failure(run.recipe, error);
    }
    return item;
}

/// Returns the share of the input's progress that is left.
double bake_input(Run& run, Input& input) {
    // Hashed before they are read, so that a file which changes meanwhile is noticed.
    for (const RecipeBake* bake : input.bakes) {
        for (const Path& file : files_named(bake->job)) {
            run.hashes.of(file);
        }
    }
    std::optional<Scene> scene;
    try {
        within_value(input.bakes.front()->place, [&] {
            in_context(input.context, [&] { scene = load_input(input.import()); });
        });
    } catch (const Error& error) {
        input.failures.push_back(error);
    }
    const std::vector<Target> targets = plan_targets(input, scene ? &*scene : nullptr);
    const double share = 1 / static_cast<double>(targets.size() + 1);
    input.items = mapped_in_parallel(targets, [&](const Target& target) {
        BatchItem item = bake_item(run, target, *scene, input.context);
        item.place = target.tasks.front().place;
        advance(run, share);
        return item;
    });
    return share;
}

void check_patterns(const Recipe& recipe, const std::vector<Input>& inputs) {
    std::set<std::string> unmatched;
    for (const RecipeBake& bake : recipe.bakes) {
        unmatched.merge(clip_patterns(bake));
    }
    for (const Input& input : inputs) {
        for (const std::string& pattern : input.patterns) {
            unmatched.erase(pattern);
        }
    }
    if (!unmatched.empty()) {
        const std::string& pattern = *unmatched.begin();
        throw Error(pattern + " matches no clip of any input. 'trailbake inspect' lists the names",
                    pattern.substr(0, pattern.find(':')));
    }
}

/// A file that several bakes share is written only when all of them succeed.
void hold_back_blocked(std::vector<Input>& inputs) {
    std::vector<BlockedOutput> blocked;
    for (const Input& input : inputs) {
        append(blocked, input.blocked);
    }
    for (Input& input : inputs) {
        for (BatchItem& item : input.items) {
            if (blocked.empty() || item.state != BatchItem::State::baked) {
                continue;
            }
            const std::string identity = path_identity(item.path);
            const auto found = std::ranges::find_if(blocked, [&](const BlockedOutput& output) {
                return matches_glob(output.identity, identity);
            });
            if (found != blocked.end()) {
                item.state = BatchItem::State::failed;
                item.record.summary =
                    fmt::format("{}: {} is not written, since it would lack the effect of {}",
                                item.place, to_text(item.path), found->place);
            }
        }
    }
}

void check_outputs(const Batch& batch) {
    std::map<std::string, const BatchItem*> taken;
    for (const Path& file : batch.files_read) {
        taken[path_identity(file)] = nullptr;
    }
    const auto place = [](const BatchItem& item) {
        return item.place.empty() ? "another bake" : item.place;
    };
    for (const BatchItem& item : batch.items) {
        const auto entry = taken.emplace(path_identity(item.path), &item);
        if (!entry.second && entry.first->second == nullptr) {
            throw Error(
                fmt::format("{} would replace {}, which the recipe reads. Give it another output",
                            place(item), to_text(item.path)),
                item.place);
        }
        if (!entry.second) {
            throw Error(fmt::format("{} and {} both write {}. Put {{input}} or {{clip}} in the "
                                    "output, or give each its own",
                                    place(*entry.first->second), place(item), to_text(item.path)),
                        place(*entry.first->second));
        }
    }
}

void gather(Run& run, Batch& batch, Input& input) {
    InputRecord record{{}, input.patterns};
    std::set<std::string> files;
    for (const BatchItem& item : input.items) {
        for (const auto& file : item.record.files) {
            files.insert(file.first);
        }
    }
    // If a file changed during the run, its outputs lose their keys and are baked again next time.
    bool steady = true;
    for (const std::string& file : files) {
        batch.files_read.insert(from_ledger(run.recipe, file));
        steady = steady && !run.hashes.changed(from_ledger(run.recipe, file));
    }
    for (BatchItem& item : input.items) {
        const std::string name = ledger_name(run.recipe, item.path);
        record.outputs[name] = item.record.key;
        if (item.state != BatchItem::State::failed) {
            batch.ledger.outputs[name] = item.record;
            batch.ledger.outputs[name].key = steady ? item.record.key : "";
        }
        batch.items.push_back(std::move(item));
    }
    if (input.failures.empty()) {
        batch.ledger.inputs[input.key] = std::move(record);
    }
    append(batch.notes, input.context.notes);
    for (const Error& error : input.failures) {
        batch.failures.push_back(describe_failure(run.recipe, error));
    }
}

} // namespace

void describe_output(OutputRecord& record, const Output& output) {
    record.summary = output.summary;
    record.error = output.error;
    record.bytes = output.bytes.size();
    record.counts = output.counts;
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

Batch run_batch(const Recipe& recipe, const BatchOptions& options) {
    std::vector<Input> inputs = group_by_input(recipe);
    Run run{recipe, options, inputs.size()};
    in_parallel(inputs.size(), [&](std::size_t index) {
        Input& input = inputs[index];
        input.key = input_key(options.program, recipe, input.bakes);
        const bool known = take_from_ledger(run, input);
        advance(run, known ? 1 : bake_input(run, input), known ? Path() : input.import().input);
    });

    Batch batch{.files_read = {recipe.path}};
    for (const RecipeBake& bake : recipe.bakes) {
        const std::vector<Path> files = files_named(bake.job);
        batch.files_read.insert(files.begin(), files.end());
    }
    hold_back_blocked(inputs);
    within_recipe(recipe, [&] {
        check_patterns(recipe, inputs);
        for (Input& input : inputs) {
            gather(run, batch, input);
        }
        check_outputs(batch);
    });
    if (!all_failures(batch).empty()) {
        // What the failed bakes made and read before is still true, and still needed.
        batch.ledger.outputs.insert(options.ledger.outputs.begin(), options.ledger.outputs.end());
    }
    find_stale(recipe, options, batch);
    return batch;
}

} // namespace trailbake
