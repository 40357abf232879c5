#pragma once

#include "trailbake/batch/batch.h"

// Which files are a recipe's to replace or delete. All of it goes by where a file really is.

namespace trailbake {

/// Throws if the file at `output` is neither what the state recorded nor a bare effect. A fresh
/// checkout has its goldens, and no state to say whose they are.
void refuse_foreign_output(const Recipe& recipe, const BatchOptions& options, const Path& output);

/// Carries the files that earlier runs made into the batch's ledger, and lists the stale ones.
void find_stale(const Recipe& recipe, const BatchOptions& options, Batch& batch);

/// Records the batch's outputs as the recipe's, once they are written.
void claim_outputs(const Recipe& recipe, Batch& batch);

} // namespace trailbake
