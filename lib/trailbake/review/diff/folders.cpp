#include "trailbake/core/fail.h"
#include "trailbake/review/diff.h"

#include <set>

namespace trailbake {
namespace {

/// Recipes, reports and point lists are JSON too, and may lie among the outputs.
bool is_baked_file(const Path& path) {
    const std::string extension = extension_of(path);
    if (extension != ".json") {
        return extension == ".glb" || extension == ".gltf" || extension == ".fbx";
    }
    const Bytes text = read_file(path);
    return text.find("\"metadata\"") != Bytes::npos && text.find("\"mesh\"") != Bytes::npos;
}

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

void add_comparison(Comparison& total, const Comparison& one) {
    total.files += one.files;
    total.changes.insert(total.changes.end(), one.changes.begin(), one.changes.end());
    total.notes.insert(total.notes.end(), one.notes.begin(), one.notes.end());
    total.warnings.insert(total.warnings.end(), one.warnings.begin(), one.warnings.end());
    if (one.worst && (!total.worst || one.worst->distance > total.worst->distance)) {
        total.worst = one.worst;
    }
}

Comparison load_and_compare(const Path& first, const Path& second, const std::string& name,
                            const DiffOptions& options) {
    const PlayedFile first_file = load_played_file(first);
    return compare_files(first_file, load_played_file(second), name, options);
}

Comparison compare_folders(const Path& first, const Path& second, const DiffOptions& options) {
    std::set<std::string> names;
    list_baked_files(names, first);
    list_baked_files(names, second);
    if (names.empty()) {
        fail("neither {} nor {} holds a baked .glb, .gltf, .fbx or .json file. Check the paths",
             to_text(first), to_text(second));
    }
    Comparison total;
    for (const std::string& name : names) {
        const Path relative = to_path(name);
        const bool in_first = std::filesystem::exists(first / relative);
        if (in_first && std::filesystem::exists(second / relative)) {
            add_comparison(total,
                           load_and_compare(first / relative, second / relative, name, options));
        } else {
            Change missing{ChangeKind::missing,
                           in_first ? "the file is only in A" : "the file is only in B"};
            missing.file = name;
            add_comparison(total, {1, {missing}});
        }
    }
    return total;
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
        return folders ? compare_folders(first, second, options)
                       : load_and_compare(first, second, to_text(second), options);
    } catch (const std::filesystem::filesystem_error& error) {
        fail("{}: cannot read it: {}. Check its permissions",
             to_text(error.path1().empty() ? first : error.path1()), error.code().message());
    }
}

} // namespace trailbake
