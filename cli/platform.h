#pragma once

#include "trailbake/core/files.h"

#include <cstdio>
#include <vector>

namespace trailbake::cli {

/// Sets up the console and signals, and returns the words after the program's name in UTF-8.
std::vector<std::string> start_program(int count, char** arguments);

/// The running executable.
Path program_path();

/// Writes a new file that gets its name only once it is whole, so that not even a kill leaves a
/// part of it. False if that fails, or if the system or the file system cannot do it.
bool write_then_name(const Path& path, std::string_view bytes);

/// A new file in `folder`, open to read and write, that goes when it is closed. Null on failure.
std::FILE* open_passing_file(const Path& folder);

/// Whether standard error is a terminal.
bool messages_go_to_terminal();

} // namespace trailbake::cli
