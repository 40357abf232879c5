#include "trailbake/review/diff.h"
#include "command.h"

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
    std::vector<Path> earlier;
    const auto is_report = [&](const Bytes& text) {
        const std::optional<std::vector<Path>> pictures = report_pictures(report, text);
        earlier = pictures.value_or(earlier);
        return pictures.has_value();
    };
    constexpr const char* remedy = "Give --report another name, or delete the file";
    refuse_foreign_file(report, is_report, remedy);
    for (const auto& file : files) {
        if (std::erase(earlier, file.first) == 0 && file.first != report) {
            refuse_foreign_file(
                file.first, [&](const Bytes& bytes) { return bytes == file.second; }, remedy);
        }
        check_writable(file.first);
    }
    for (const auto& file : files) {
        save_file(file.first, file.second);
    }
    for (const Path& picture : earlier) {
        std::error_code missing;
        std::filesystem::remove(picture, missing);
    }
}

Status diff(const DiffFlags& flags) {
    DiffOptions options{.notes = flags.notes};
    const Reader<double> length = value::length({0, limits::metres});
    options.tolerance =
        read_flag("--tolerance", flags.tolerance, length).value_or(options.tolerance);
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
    add_word(*command, "--tolerance", "LENGTH", flags->tolerance,
             fmt::format("How far a point may move [{:g}mm]", DiffOptions().tolerance * 1000));
    add_word(*command, "--report", "FILE.md", flags->report,
             "Write Markdown, with a picture of each changed clip beside it");
    command->add_flag("--notes", flags->notes, "Also list the options and figures that differ");
    command->add_flag("--json", flags->json, "Print JSON");
    command->footer(diff_examples);
    return {command, [flags] { return diff(*flags); }};
}

} // namespace trailbake::cli
