#include "trailbake/core/paths.h"

#include "trailbake/core/text.h"

namespace trailbake {
namespace {

/// Unlike weakly_canonical, this follows a link to a file that is not there yet, and goes on past
/// a folder that is not. `links_left` ends a circle of links.
Path follow_links(Path at, const Path& steps, int& links_left) {
    std::error_code missing;
    for (const Path& step : steps) {
        if (step == "..") {
            at = at.parent_path();
        } else if (step != "." && !step.empty()) {
            at /= step;
            if (std::filesystem::is_symlink(at, missing) && links_left-- > 0) {
                at = follow_links(at.parent_path(), std::filesystem::read_symlink(at, missing),
                                  links_left);
            }
        }
    }
    return at;
}

} // namespace

Path real_path(const Path& path) {
    int links_left = 40; // As many as Linux follows.
    std::error_code ignored;
    const Path full = std::filesystem::absolute(path.empty() ? "." : path, ignored);
    const Path followed = follow_links(full.root_path(), full.relative_path(), links_left);
    // Only the system knows junctions, short names and the letter case on the disk.
    const Path known = std::filesystem::weakly_canonical(followed, ignored);
    return known.empty() ? followed : known;
}

std::string path_identity(const Path& path) {
    return lower_case(to_text(real_path(path)));
}

Path plain_path(const Path& path) {
    const Path normal = path.lexically_normal();
    const bool climbs = std::ranges::find(path, "..") != path.end();
    return !climbs || real_path(normal) == real_path(path) ? normal : real_path(path);
}

bool lies_within(const Path& path, const Path& folder) {
    const Path relative = real_path(path).lexically_relative(real_path(folder));
    return !relative.empty() && *relative.begin() != "..";
}

} // namespace trailbake
