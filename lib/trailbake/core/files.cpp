#include "trailbake/core/files.h"

#include "trailbake/core/context.h"
#include "trailbake/core/fail.h"
#include "trailbake/core/limits.h"
#include "trailbake/core/text.h"

#include <xxhash.h>

#include <fstream>

namespace trailbake {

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

} // namespace trailbake
