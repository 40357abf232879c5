#pragma once

#include "trailbake/core/files.h"

#include <fmt/format.h>

#include <functional>
#include <set>
#include <vector>

namespace trailbake {

/// What some work read, and what it has to tell the user.
struct Context {
    std::set<Path> files; ///< Missing ones too: the result changes when they appear.
    std::vector<std::string> notes;
};

/// Runs `work`, and puts in `context` each note that it makes and each file that it reads. An outer
/// context gets the files too. Only the calling thread is heard, so a parallel loop within `work`
/// must read and note nothing.
void in_context(Context& context, const std::function<void()>& work);

/// Something that the user should know, and that stops nothing. With no context it is dropped.
void add_note(std::string text);

/// It opens a note that is shown even where others are not.
constexpr const char* warning_mark = "warning: ";

template <class... Arguments>
void note(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    add_note(fmt::format(format, std::forward<Arguments>(arguments)...));
}

/// read_file calls this. Other callers looked for a file that is not there.
void depend_on(const Path& path);

} // namespace trailbake
