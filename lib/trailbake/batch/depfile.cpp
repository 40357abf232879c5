#include "trailbake/batch/depfile.h"

#include "trailbake/core/fail.h"

namespace trailbake {
namespace {

std::string escaped_path(const Path& path) {
    const std::string text = to_text(path);
    // Make reads these as syntax, with no escape that Ninja also knows. After ';' it runs a
    // command.
    const bool archive_member = text.ends_with(')');
    if (text.find_first_of("\n\r\t;|=%\\*?") != std::string::npos || archive_member) {
        fail("--depfile: Make cannot name the path '{}'. Rename it without a line break, a tab, a "
             "final ')' or any of ; | = % \\ * ?",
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
    std::string rule;
    for (const Path& target : targets) {
        rule += (rule.empty() ? "" : " ") + escaped_path(target);
    }
    rule += ':';
    std::string empty_rules;
    for (const Path& dependency : dependencies) {
        const std::string escaped = escaped_path(dependency);
        rule += " \\\n  " + escaped;
        empty_rules += escaped + ":\n";
    }
    return rule + '\n' + empty_rules;
}

} // namespace trailbake
