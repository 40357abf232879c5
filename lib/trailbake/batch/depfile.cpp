#include "trailbake/batch/batch.h"
#include "trailbake/core/paths.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

std::string escaped_path(const Path& path) {
    const std::string text = to_text(path);
    // Make reads these as syntax (';' starts a command), with no escape that Ninja also knows.
    const bool archive_member = text.ends_with(')');
    const bool wildcard = text.find(']', text.find('[')) != std::string::npos;
    if (text.find_first_of("\n\r\t;|=%\\*?") != std::string::npos || archive_member || wildcard) {
        fail("--depfile: Make cannot name the path '{}'. Rename it without a line break, a tab, a "
             "final ')', square brackets or any of ; | = % \\ * ?",
             text);
    }
    std::string escaped = text.starts_with('~') ? "./" : "";
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char letter = text[index];
        const bool drive = index == 1 && path.has_root_name();
        if (letter == ' ' || letter == '#' || (letter == ':' && !drive)) {
            escaped += '\\';
        }
        escaped.append(letter == '$' ? 2 : 1, letter);
    }
    return escaped;
}

} // namespace

std::string format_depfile(const std::vector<Path>& targets,
                           const std::vector<Path>& dependencies) {
    std::string rule = join(mapped(targets, escaped_path), " ") + ':';
    std::string empty_rules;
    for (const Path& dependency : dependencies) {
        const std::string escaped = escaped_path(dependency);
        rule += " \\\n  " + escaped;
        empty_rules += escaped + ":\n";
    }
    return rule + '\n' + empty_rules;
}

std::vector<Path> paths_to_watch(const std::set<Path>& paths) {
    std::set<Path> watched;
    for (Path path : paths) {
        std::error_code missing;
        while (!path.empty() && path != path.root_path() &&
               !std::filesystem::exists(path, missing)) {
            const Path real = std::filesystem::is_symlink(path, missing) ? real_path(path) : path;
            path = real.parent_path();
        }
        watched.insert(path.empty() ? "." : path);
    }
    return {watched.begin(), watched.end()};
}

bool is_depfile(std::string_view text) {
    const std::vector<std::string_view> lines = split(trim(text), '\n');
    const auto last_of_rule =
        std::ranges::find_if(lines, [](std::string_view line) { return !line.ends_with('\\'); });
    return lines.front().ends_with(": \\") && last_of_rule != lines.end() &&
           std::all_of(last_of_rule + 1, lines.end(),
                       [](std::string_view line) { return line.ends_with(':'); });
}

} // namespace trailbake
