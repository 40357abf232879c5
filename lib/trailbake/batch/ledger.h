#pragma once

#include "trailbake/batch/recipe.h"

#include <mutex>

namespace trailbake {

// What earlier runs of a recipe found out. Each record is a fact about content: "these options and
// files make an output with this hash". An output is hashed before it is trusted, so a run that
// dies or races another can lose a record, but cannot leave a false one.
// Paths are relative to the recipe, so that a checkout can be moved or copied.

using FileHashes = std::map<std::string, std::string>;

struct OutputRecord {
    std::string key; ///< A hash of the program, the options and the clips.
    FileHashes files;
    std::string hash; ///< Empty if the bake draws nothing, and has no file.
    std::string summary;
    double error = 0;
    std::size_t bytes = 0;
    std::map<std::string, std::size_t> counts;
};

/// What planning one input found, which saves loading it.
struct InputRecord {
    std::map<std::string, std::string> outputs; ///< Each with the key that it must have.
    std::set<std::string> patterns; ///< The recipe's clip patterns that select something in it.
};

struct Ledger {
    std::map<std::string, InputRecord> inputs; ///< By a hash of the program and the input's bakes.
    std::map<std::string, OutputRecord> outputs;
    /// The files that the recipe has made, by where they really are. Only these can be pruned.
    FileHashes made;
};

/// The content of a state file: a ledger for each recipe that uses it, by the recipe's path.
using Ledgers = std::map<Path, Ledger>;

Path ledger_path(const Path& recipe);

/// A recipe's key in Ledgers.
Path ledger_key(const Path& recipe);

/// A state that is missing or damaged is empty, which only costs a fresh bake. Recipes that are
/// gone are left out.
Ledgers load_ledgers(const Path& state);
std::string format_ledgers(const Ledgers& ledgers, const Path& state);

/// Whether a text is a state, even one that was cut short.
bool is_state(std::string_view text);

/// The name in `Ledger::made` of a file: the way from the recipe's real folder to the real file.
std::string real_name(const Path& recipe, const Path& path);

/// The hash of a file's content, or "absent" if it cannot be read.
std::string file_hash(const Path& path);

/// Hashes each input once in a run, from any thread.
class InputHashes {
public:
    std::string of(const Path& path);

    /// Whether the file has been written to since it was hashed.
    bool changed(const Path& path);

private:
    struct Entry {
        std::string hash;
        std::filesystem::file_time_type written;
    };
    std::mutex mutex;
    std::map<Path, Entry> entries;
};

// How the ledger names things. Nothing here depends on where the recipe's folder is.

/// A path as the ledger has it, and the way back.
std::string ledger_name(const Recipe& recipe, const Path& path);
Path from_ledger(const Recipe& recipe, const std::string& name);

/// A hash of all that decides which outputs the bakes of one input have, but for its content.
std::string input_key(const std::string& program, const Recipe& recipe,
                      const std::vector<const RecipeBake*>& bakes);

/// A hash of all that decides an output's bytes, but for the content of files. It has the clips
/// themselves, so that widening a glob rebakes none of those that it already selected.
std::string target_key(const std::string& program, const Recipe& recipe, const Target& target);

} // namespace trailbake
