#pragma once

#include "trailbake/core/files.h"
#include "trailbake/core/lists.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace trailbake {

/// What some work read, and what it has to tell the user.
struct Context {
    std::set<Path> files; ///< Missing ones too: the result changes when they appear.
    std::vector<std::string> notes;
};

/// This thread's open contexts, the innermost first.
struct OpenContext {
    static inline thread_local OpenContext* innermost = nullptr;
    Context& context;
    OpenContext* outer = std::exchange(innermost, this);

    ~OpenContext() { innermost = outer; }
};

/// Runs `work`, and puts in `context` each note that it makes and each file that it reads. An outer
/// context gets the files too. Only the calling thread is heard, so `in_parallel` within `work`
/// must read and note nothing.
template <class Work>
auto in_context(Context& context, const Work& work) {
    const OpenContext open{context};
    return work();
}

/// Runs `work(index)` for each index below `count`, on all cores. If any throws, so does this, with
/// the error of the lowest index.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

/// `work(item)` of each item, in their order.
template <class Items, class Work>
auto mapped_in_parallel(const Items& items, const Work& work) {
    std::vector<std::decay_t<decltype(work(items[0]))>> results(std::size(items));
    in_parallel(results.size(), [&](std::size_t index) { results[index] = work(items[index]); });
    return results;
}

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
