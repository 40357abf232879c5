#include "trailbake/batch/recipe.h"
#include "trailbake/core/paths.h"
#include "trailbake/core/text.h"

namespace trailbake {
namespace {

std::string with_lower_extension(const Path& name) {
    return to_text(name.stem()) + extension_of(name);
}

void expand_steps(const Path& at, std::span<const Path> steps, std::set<Path>& found,
                  std::set<Path>& listed) {
    namespace fs = std::filesystem;
    std::error_code missing;
    if (!at.empty() && !fs::exists(at, missing)) {
        if (const Path above = at.has_parent_path() ? at.parent_path() : ".";
            fs::is_directory(above, missing)) {
            listed.insert(above); // It may appear there.
        }
        return;
    }
    if (steps.empty()) {
        if (fs::is_regular_file(at, missing)) {
            found.insert(plain_path(at));
        }
        return;
    }
    const Path& step = steps.front();
    if (!is_glob(to_text(step))) {
        expand_steps(at / step, steps.subspan(1), found, listed);
        return;
    }
    const Path folder = at.empty() ? "." : at;
    if (!fs::is_directory(folder, missing)) {
        return;
    }
    listed.insert(folder);
    if (step == "**") {
        expand_steps(at, steps.subspan(1), found, listed);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        const Path name = entry.path().filename();
        if (to_text(name).starts_with('.')) {
            continue;
        }
        // A link to a folder above would never end.
        if (step == "**" && !entry.is_symlink(missing)) {
            expand_steps(at / name, steps, found, listed);
        } else if (step != "**" &&
                   matches_glob(with_lower_extension(step), with_lower_extension(name))) {
            expand_steps(at / name, steps.subspan(1), found, listed);
        }
    }
}

} // namespace

std::vector<Path> expand_glob(const Path& folder, const Path& pattern, std::set<Path>& listed) {
    std::set<Path> found;
    expand_steps(folder, std::vector<Path>(pattern.begin(), pattern.end()), found, listed);
    return {found.begin(), found.end()};
}

} // namespace trailbake
