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
/// or a Git LFS pointer.
Bytes read_file(const Path& path);

/// 128 bits as hexadecimal. It detects change, and is no defence against forgery.
std::string content_hash(std::string_view bytes);

} // namespace trailbake
