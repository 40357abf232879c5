#pragma once

#include "trailbake/core/files.h"

namespace trailbake::cli {

/// The running executable.
Path program_path();

/// Whether standard error is a terminal.
bool messages_go_to_terminal();

} // namespace trailbake::cli
