#pragma once

#include "trailbake/core/files.h"

#include <functional>
#include <set>

// The one rule of ownership: unless the user typed its name, a file is replaced only if it holds
// no one's work, or is provably ours.

namespace trailbake {

/// Whether a file that is already there may be replaced. It may throw an Error for "no".
using IsOurs = std::function<bool(const Bytes&)>;

/// True too if there is no file, an empty one, or a Git LFS pointer.
bool may_replace(const Path& given, const IsOurs& is_ours);

/// Throws unless it may be replaced. `remedy` ends the message.
void refuse_foreign_file(const Path& path, const IsOurs& is_ours, std::string_view remedy);

/// What trailbake wrote in a file. Both are empty for any other file.
struct Contents {
    bool is_bare = false;          ///< Whether it is an effect or samples, and nothing else.
    std::set<std::string> effects; ///< Their names.
};

Contents contents_of(const Bytes& bytes, const Path& path);

/// Whether there is a file here that has an effect, or stands for one that is not checked out.
bool holds_effect(const Path& path);

/// Whether it is a copy of a character to which trailbake added a clip.
bool has_added_clip(const Bytes& bytes, const Path& path);

} // namespace trailbake
