#include "trailbake/core/files.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/text.h"

#include <xxhash.h>

#include <fstream>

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

Path to_path(std::string_view text) {
    return {std::u8string(text.begin(), text.end())};
}

std::string to_text(const Path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::string extension_of(const Path& path) {
    return lower_case(to_text(path.extension()));
}

Bytes read_file(const Path& path) {
    depend_on(path);
    const std::string name = to_text(path);
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(path, problem);
    if (problem) {
        fail("{}: cannot read the file: {}. Check the path", name, problem.message());
    }
    if (size == 0) {
        fail("{}: the file is empty. Export or copy it again", name);
    }
    if (size > limits::file_bytes) {
        fail("{}: {} MiB is past the limit of {} MiB. Export the animation without meshes", name,
             size >> 20U, limits::file_bytes >> 20U);
    }
    Bytes bytes(static_cast<std::size_t>(size), '\0');
    std::ifstream stream(path, std::ios::binary);
    if (!stream.read(bytes.data(), static_cast<std::streamsize>(size))) {
        fail("{}: cannot read the file. Check its permissions", name);
    }
    if (bytes.starts_with(lfs_pointer)) {
        fail("{}: this is a Git LFS pointer, not the file itself. Run 'git lfs pull'", name);
    }
    return bytes;
}

std::string read_text_file(const Path& path) {
    const Bytes bytes = read_file(path);
    std::string text = within(to_text(path), [&] { return to_utf8(bytes); });
    if (text.find('\0') != std::string::npos) {
        fail("{}: this is not text. Save it as CSV or JSON", to_text(path));
    }
    return text;
}

std::string content_hash(std::string_view bytes) {
    const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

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
