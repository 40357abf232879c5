#pragma once

#include "trailbake/batch/ledger.h"

namespace trailbake {

/// One output of a recipe.
struct BatchItem {
    enum class State {
        unchanged, ///< The file is already right.
        baked,     ///< The file is missing or differs; `bytes` gives what it should hold.
        empty,     ///< The bake draws nothing, and has no file.
        failed     ///< `record.summary` says why.
    };
    Path path;
    State state = State::unchanged;
    OutputRecord record;
    std::function<Bytes()> bytes;
    std::vector<std::string> notes;
    std::map<Path, Bytes> beside; ///< As in Output.
    std::string place;            ///< In the recipe; empty if the input was not even loaded.
};

struct BatchOptions {
    Ledger ledger;       ///< Of the last run. With an empty one, everything is baked.
    Ledgers others;      ///< Of recipes that share the state. Their files are never stale.
    bool check = false;  ///< An output that should be gone counts as baked.
    bool force = false;  ///< Bake everything, and replace even a file that is not a bake.
    std::string program; ///< Changes whenever the code does.
    /// Keeps a file's bytes until the whole recipe is known to be sound, and gives them back.
    /// Clips are known only once their file is loaded, and no file is loaded twice.
    std::function<std::function<Bytes()>(const Bytes&)> stash;
    /// Called from any thread as work is done, with the inputs finished so far, in part or whole.
    std::function<void(double done, std::size_t inputs, const Path& finished)> progress;
};

struct Batch {
    std::vector<BatchItem> items; ///< In the recipe's order.
    std::vector<std::string> notes;
    std::vector<std::string> failures; ///< Of inputs and bakes that gave no item.
    /// Made by an earlier run, still there, and no longer made or read under any name.
    std::vector<Path> stale;
    std::set<Path> files_read;
    Ledger ledger; ///< True once the baked items are written, and added to its `made`.
};

/// What the record of an output says of it, besides its key and files.
void describe_output(OutputRecord& record, const Output& output);

/// Bakes whatever has changed, on the threads of the current TBB arena, and writes nothing.
/// Throws if a glob matches no clip, if two bakes have one output, or if an output is an input.
Batch run_batch(const Recipe& recipe, const BatchOptions& options);

/// The batch's own, and then those of its items.
std::vector<std::string> all_failures(const Batch& batch);

/// A rule that Make and Ninja both read. With a `stamp` that is its target, and the outputs are
/// dependencies too: a missing or edited one runs the recipe again. Throws for a path that the
/// syntax cannot hold as plain text.
std::string format_depfile(const Recipe& recipe, const Batch& batch, const Path& stamp);

/// Whether a text has the form that format_depfile gives.
bool is_depfile(std::string_view text);

} // namespace trailbake
