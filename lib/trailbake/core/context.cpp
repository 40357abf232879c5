#include "trailbake/core/context.h"

#include <tbb/task_arena.h>

#include <utility>

namespace trailbake {
namespace {

/// This thread's open contexts, the innermost first.
struct OpenContext {
    static inline thread_local OpenContext* innermost = nullptr;
    Context& context;
    OpenContext* outer = std::exchange(innermost, this);

    ~OpenContext() { innermost = outer; }
};

} // namespace

void in_context(Context& context, const std::function<void()>& work) {
    const OpenContext open{context};
    // Otherwise a thread that waits for its own parallel loop could take up another's work.
    tbb::this_task_arena::isolate(work);
}

void add_note(std::string text) {
    if (const OpenContext* open = OpenContext::innermost) {
        open->context.notes.push_back(std::move(text));
    }
}

void depend_on(const Path& path) {
    for (const OpenContext* open = OpenContext::innermost; open != nullptr; open = open->outer) {
        open->context.files.insert(path);
    }
}

} // namespace trailbake
