#include "command.h"

#include <cstdio>

namespace trailbake::cli {
namespace {

std::vector<std::string> with_globs_expanded(const std::vector<std::string>& words) {
    std::vector<std::string> files;
    for (const std::string& word : words) {
        if (std::error_code missing;
            !is_glob(word) || std::filesystem::exists(to_path(word), missing)) {
            files.push_back(word);
            continue;
        }
        std::set<Path> listed;
        const std::vector<Path> found = expand_glob("", to_path(word), listed);
        if (found.empty()) {
            fail("no file matches '{}'. Check the path", word);
        }
        append(files, mapped(found, to_text));
    }
    return files;
}

} // namespace

std::string printable(std::string_view text) {
    std::string clean(text);
    for (char& letter : clean) {
        if ((static_cast<unsigned char>(letter) < ' ' && letter != '\n') || letter == '\x7F') {
            letter = '?';
        }
    }
    return clean;
}

void say(std::string_view message) {
    std::fputs((printable(message) + '\n').c_str(), stderr);
}

void print_data(std::string_view data) {
    if (std::fwrite(data.data(), 1, data.size(), stdout) != data.size() ||
        std::fflush(stdout) != 0) {
        fail("cannot write to standard output. Check the disk or the pipe");
    }
}

void borrow_option(CLI::App& command, Settings& settings, const char* name, const char* group) {
    const Option& option = find_option(Kind::trail, name);
    command
        .add_option("--" + option.name, settings[name],
                    option.help.substr(0, option.help.find(". ")))
        ->type_name(option.placeholder)
        ->group(group)
        ->expected(1, option.repeatable ? -1 : 1)
        ->allow_extra_args(option.words == 0);
}

Settings given_settings(Settings settings, Kind kind) {
    std::erase_if(settings, [](const auto& setting) { return setting.second.empty(); });
    for (auto& setting : settings) {
        if (const Option::Role role = find_option(kind, setting.first).role;
            role == Option::Role::globs || role == Option::Role::weapon) {
            setting.second =
                within("--" + setting.first, [&] { return with_globs_expanded(setting.second); });
        }
    }
    return settings;
}

} // namespace trailbake::cli
