#include "trailbake/core/context.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

namespace trailbake {

void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::vector<std::exception_ptr> failures(count);
    const auto guarded = [&](std::size_t index) {
        try {
            work(index);
        } catch (...) {
            failures[index] = std::current_exception();
        }
    };
    // Without isolation, a thread that waits here could take up the work of another context.
    tbb::this_task_arena::isolate(
        [&] { tbb::parallel_for(std::size_t{0}, count, guarded, tbb::simple_partitioner()); });
    for (const std::exception_ptr& failure : failures) {
        if (failure) {
            std::rethrow_exception(failure);
        }
    }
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
