#pragma once

#include "trailbake/bake/options/values.h"
#include "trailbake/bake/ours.h"
#include "trailbake/batch/batch.h"
#include "trailbake/core/files.h"

#include <CLI/CLI.hpp>

namespace trailbake::cli {

enum class Status { done = 0, different = 1, failed = 2 };

/// A subcommand with its flags declared. `run` is called after parsing, if it was chosen.
struct Command {
    CLI::App* app = nullptr;
    std::function<Status()> run;
};

Command add_inspect(CLI::App& app);
Command add_bake(CLI::App& app);
Command add_diff(CLI::App& app);
Command add_preview(CLI::App& app);
Command add_sprites(CLI::App& app);

/// A kind of bake, with the flags of the library's option table.
Command add_request(CLI::App& app, const KindRow& row);

/// Declares an option that takes one word each time, which its help calls `placeholder`.
template <class Words>
CLI::Option* add_word(CLI::App& command, const char* name, const char* placeholder, Words& words,
                      const std::string& help) {
    return command.add_option(name, words, help)->type_name(placeholder)->allow_extra_args(false);
}

/// What `read` makes of a flag's word, if it was given.
template <class Read>
auto read_flag(const char* flag, const std::optional<std::string>& word, const Read& read) {
    return word ? std::optional(within(flag, [&] { return read(*word); })) : std::nullopt;
}

/// Declares an option of `trail` on another command, under a heading. Its words go to `settings`.
void borrow_option(CLI::App& command, Settings& settings, const char* name, const char* group);

/// Without the options that have no words, and with the globs of files expanded: on Windows no
/// shell does that.
Settings given_settings(Settings settings, Kind kind = Kind::trail);

/// As --json prints it.
std::string json_report(const Batch& batch, bool check);

/// A line on standard error. Control characters in names from a file cannot reach the terminal.
void say(std::string_view message);

/// Standard output. Throws if it cannot be written.
void print_data(std::string_view data);

/// `text` with each control character but the newline replaced.
std::string printable(std::string_view text);

/// Throws if `output` is one of `inputs`, under any of its names.
void refuse_to_replace(const Path& output, const std::set<Path>& inputs);

/// Throws if `save_file` would refuse what is there.
void check_writable(const Path& path);

/// Deletes what runs that were killed in `save_file` left in a folder.
void clear_temporaries(const Path& folder);

/// Creates missing folders. The file appears whole or not at all: on any failure an existing one
/// stays as it was.
void save_file(const Path& path, std::string_view bytes);

/// Saves those of the files that are not there.
void save_missing(const std::map<Path, Bytes>& files);

/// Sets the time of a file to now. It keeps its content, or is made empty.
void touch_file(const Path& path);

} // namespace trailbake::cli
