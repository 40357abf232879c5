#include "trailbake/batch/batch.h"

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

/// Make cannot wait for a file to appear, so a missing one gives way to the nearest folder above
/// it, whose time changes when it does.
Path path_to_watch(Path path) {
    std::error_code missing;
    while (!path.empty() && path != path.root_path() && !std::filesystem::exists(path, missing)) {
        const Path real = std::filesystem::is_symlink(path, missing) ? real_path(path) : path;
        path = real.parent_path();
    }
    return path.empty() ? "." : path;
}

} // namespace

std::string format_depfile(const Recipe& recipe, const Batch& batch, const Path& stamp) {
    std::set<Path> watched;
    for (const std::set<Path>* read : {&batch.files_read, &recipe.folders}) {
        std::ranges::transform(*read, std::inserter(watched, watched.end()), path_to_watch);
    }
    std::vector<Path> dependencies(watched.begin(), watched.end());
    std::vector<Path> targets;
    for (const BatchItem& item : batch.items) {
        if (item.state != BatchItem::State::empty) {
            (stamp.empty() ? targets : dependencies).push_back(item.path);
        }
    }
    std::string rule =
        (stamp.empty() ? join(mapped(targets, escaped_path), " ") : escaped_path(stamp)) + ':';
    std::string empty_rules; // So that deleting a dependency does not stop Make.
    for (const std::string& dependency : mapped(dependencies, escaped_path)) {
        rule += " \\\n  " + dependency;
        empty_rules += dependency + ":\n";
    }
    return rule + '\n' + empty_rules;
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
