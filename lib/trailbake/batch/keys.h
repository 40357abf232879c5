#pragma once

#include "trailbake/batch/targets.h"

// How the ledger names things. Nothing here depends on where the recipe's folder is.

namespace trailbake {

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
