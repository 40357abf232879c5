#include "trailbake/core/context.h"
#include "trailbake/review/diff/compare.h"

namespace trailbake {
namespace {

/// Adds paths relative to `folder`. Hidden files and folders are left out.
void list_baked_files(std::set<std::string>& names, const Path& folder) {
    for (auto entry = std::filesystem::recursive_directory_iterator(folder);
         entry != std::filesystem::recursive_directory_iterator(); ++entry) {
        if (to_text(entry->path().filename()).starts_with('.')) {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file() && is_baked_file(entry->path())) {
            names.insert(to_text(entry->path().lexically_relative(folder)));
        }
    }
}

void add_paths(Comparison& total, const Path& first, const Path& second, const std::string& name,
               double tolerance) {
    const Both<Bytes> bytes{read_file(first), read_file(second)};
    if (bytes[0] == bytes[1] && stands_alone(bytes[0], first)) {
        judge(total, {}, name, tolerance);
    } else if (holds_bone_paths(bytes[0], first) || holds_bone_paths(bytes[1], second) ||
               extension_of(first) == ".csv") {
        const Both<BonePaths> paths{read_bone_paths(bytes[0], first),
                                    read_bone_paths(bytes[1], second)};
        judge(total, compare_bone_paths(paths), name, tolerance);
    } else {
        Both<PlayedFile> files;
        Both<Context> read;
        const Both<Path> paths{first, second};
        in_parallel(2, [&](std::size_t side) {
            in_context(read[side],
                       [&] { files[side] = read_played_file(bytes[side], paths[side]); });
        });
        for (const std::size_t side : {0, 1}) {
            for (const std::string& text : read[side].notes) {
                total.warnings.push_back(fmt::format("{}: {}", to_text(paths[side]), text));
            }
        }
        add_files(total, {&files.front(), &files.back()}, name, tolerance);
    }
}

void add_folders(Comparison& total, const Path& first, const Path& second, double tolerance) {
    std::set<std::string> names;
    list_baked_files(names, first);
    list_baked_files(names, second);
    if (names.empty()) {
        fail("neither {} nor {} holds a file that trailbake writes. Check the paths",
             to_text(first), to_text(second));
    }
    for (const std::string& name : names) {
        const Path relative = to_path(name);
        const bool in_first = std::filesystem::exists(first / relative);
        if (in_first && std::filesystem::exists(second / relative)) {
            add_paths(total, first / relative, second / relative, name, tolerance);
        } else {
            judge(total, {{ChangeKind::missing, only_in("file", in_first)}}, name, tolerance);
        }
    }
}

} // namespace

Comparison compare_paths(const Path& first, const Path& second, const DiffOptions& options) {
    if (!(options.tolerance >= 0)) {
        fail("--tolerance {:g} is negative. Give a length such as 0.1mm", options.tolerance);
    }
    try {
        for (const Path& path : {first, second}) {
            if (!std::filesystem::exists(path)) {
                fail("{}: there is no such file or folder. Check the path", to_text(path));
            }
        }
        const bool folders = std::filesystem::is_directory(first);
        if (folders != std::filesystem::is_directory(second)) {
            fail("{} is a folder and {} is not. Give two files or two folders",
                 to_text(folders ? first : second), to_text(folders ? second : first));
        }
        Comparison total;
        if (folders) {
            add_folders(total, first, second, options.tolerance);
        } else {
            add_paths(total, first, second, to_text(second), options.tolerance);
        }
        return total;
    } catch (const std::filesystem::filesystem_error& error) {
        fail("{}: cannot read it: {}. Check its permissions",
             to_text(error.path1().empty() ? first : error.path1()), error.code().message());
    }
}

} // namespace trailbake
