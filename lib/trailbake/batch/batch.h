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
    Ledger ledger; ///< True once the baked items are written, and claim_outputs is called.
};

/// What the record of an output says of it, besides its key and files.
void describe_output(OutputRecord& record, const Output& output);

/// Bakes whatever has changed, on the threads of the current TBB arena, and writes nothing.
/// Throws if a glob matches no clip, if two bakes have one output, or if an output is an input.
Batch run_batch(const Recipe& recipe, const BatchOptions& options);

// Which files are a recipe's to replace or delete. All of it goes by where a file really is.

/// Throws if the file at `output` is neither what the state recorded nor a bare effect. A fresh
/// checkout has its goldens, and no state to say whose they are.
void refuse_foreign_output(const Recipe& recipe, const BatchOptions& options, const Path& output);

/// Carries the files that earlier runs made into the batch's ledger, and lists the stale ones.
void find_stale(const Recipe& recipe, const BatchOptions& options, Batch& batch);

/// Records the batch's outputs as the recipe's, once they are written.
void claim_outputs(const Recipe& recipe, Batch& batch);

/// A rule that Make and Ninja both read, and an empty rule for each dependency, so that deleting
/// one does not stop Make. Throws for a path that the syntax cannot hold as plain text.
std::string format_depfile(const std::vector<Path>& targets, const std::vector<Path>& dependencies);

/// Make cannot wait for a file to appear, so each missing one gives way to the nearest folder above
/// it, whose time changes when it does.
std::vector<Path> paths_to_watch(const std::set<Path>& paths);

/// Whether a text has the form that format_depfile gives.
bool is_depfile(std::string_view text);

} // namespace trailbake
