#include "command.h"
#include "save.h"

#include "trailbake/bake/options/values.h"
#include "trailbake/core/limits.h"
#include "trailbake/review/diff_report.h"

#include <CLI/CLI.hpp>

namespace trailbake::cli {
namespace {

constexpr const char* diff_examples = R"(Examples:
  trailbake diff golden/slash.glb slash.glb
  trailbake diff golden baked --tolerance 2mm --report review/changes.md

Exit status: 0 the same, 1 different, 2 anything wrong.)";

struct DiffFlags {
    std::string first;
    std::string second;
    std::optional<std::string> tolerance;
    std::optional<std::string> report;
    bool notes = false;
    bool json = false;
};

/// Replaces an earlier report with its pictures, and nothing else.
void save_report(const std::vector<std::pair<Path, Bytes>>& files) {
    const Path& report = files.back().first;
    const auto holds_work = [](const Path& path) {
        std::error_code missing;
        return std::filesystem::file_size(path, missing) > 0 && !missing;
    };
    const std::optional<std::vector<Path>> earlier =
        holds_work(report) ? report_pictures(report, read_file(report)) : std::vector<Path>();
    for (const auto& file : files) {
        if (holds_work(file.first) &&
            (!earlier || (file.first != report && std::ranges::count(*earlier, file.first) == 0))) {
            fail("--report: {} is there already, and is no part of a report. Give another name, or "
                 "delete it",
                 to_text(file.first));
        }
    }
    for (const Path& picture : earlier.value_or(std::vector<Path>())) {
        std::error_code missing;
        std::filesystem::remove(picture, missing);
    }
    for (const auto& file : files) {
        save_file(file.first, file.second);
    }
}

Status diff(const DiffFlags& flags) {
    DiffOptions options{.notes = flags.notes};
    if (flags.tolerance) {
        options.tolerance = within("--tolerance", [&] {
            return value::length({0, limits::metres}).read(*flags.tolerance);
        });
    }
    if (flags.report && extension_of(to_path(*flags.report)) != ".md") {
        fail("--report: '{}' is not Markdown. End it with .md", *flags.report);
    }
    const std::array compared{to_path(flags.first), to_path(flags.second)};
    const Comparison comparison = compare_paths(compared[0], compared[1], options);
    if (flags.report) {
        save_report(
            diff_report(comparison, compared[0], compared[1], to_path(*flags.report), options));
    }
    for (const std::string& warning : comparison.warnings) {
        say("note: " + warning);
    }
    print_data(flags.json ? format_json(comparison_json(comparison, options))
                          : printable(comparison_text(comparison, options)));
    return comparison.changes.empty() ? Status::done : Status::different;
}

} // namespace

Command add_diff(CLI::App& app) {
    CLI::App* command =
        app.add_subcommand("diff", "Compare baked files or folders by what they show");
    const auto flags = std::make_shared<DiffFlags>();
    command->add_option("A", flags->first, "A baked file, or a folder of them")->required();
    command->add_option("B", flags->second, "What to compare it with")->required();
    command
        ->add_option(
            "--tolerance", flags->tolerance,
            fmt::format("How far a point may move [{:g}mm]", DiffOptions().tolerance * 1000))
        ->type_name("LENGTH");
    command
        ->add_option("--report", flags->report,
                     "Write Markdown, with a picture of each changed clip beside it")
        ->type_name("FILE.md");
    command->add_flag("--notes", flags->notes, "Also list the options and figures that differ");
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer(diff_examples);
    return {command, [flags] { return diff(*flags); }};
}

} // namespace trailbake::cli
