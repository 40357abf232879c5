#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace trailbake {

using Path = std::filesystem::path;

/// The content of a file, text or not.
using Bytes = std::string;

/// All our text is UTF-8. On Windows a path is not, so it always passes through these two.
Path to_path(std::string_view text);
std::string to_text(const Path& path);

/// In lower case, with its dot.
std::string extension_of(const Path& path);

/// Throws, naming the file, if it is missing, not a regular file, past the size limit, empty,
/// or a Git LFS pointer. The current Context depends on it either way.
Bytes read_file(const Path& path);

/// The same for a file that users type or save, as UTF-8.
std::string read_text_file(const Path& path);

/// How a file begins that Git LFS has not checked out.
constexpr std::string_view lfs_pointer = "version https://git-lfs";

/// 128 bits as hexadecimal. It detects change, and is no defence against forgery.
std::string content_hash(std::string_view bytes);

// One file has many spellings. These tell where it really is, whether or not it exists yet.

/// Absolute, with no link, "." or ".." left.
Path real_path(const Path& path);

/// Equal for two paths that any common file system takes for one file.
std::string path_identity(const Path& path);

/// Without "." and "..", and still the same file: after a link, ".." does not undo the last step.
Path plain_path(const Path& path);

/// Whether `path` is really in `folder` or below it.
bool lies_within(const Path& path, const Path& folder);

} // namespace trailbake
