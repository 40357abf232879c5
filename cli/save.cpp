#include "save.h"

#include "platform.h"

#include "trailbake/core/fail.h"

#include <cerrno>
#include <fstream>
#include <random>

namespace trailbake::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const Path& path, std::string_view reason) {
    fail("{}: cannot write the file: {}. Check the path, its permissions and the free space",
         to_text(path), reason);
}

bool write_plainly(const Path& path, std::string_view bytes) {
    std::ofstream stream(path, std::ios::binary);
    stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    stream.close();
    return stream.good();
}

} // namespace

void refuse_to_replace(const Path& output, std::span<const Path> inputs) {
    std::error_code missing;
    const Path resolved = fs::weakly_canonical(output, missing);
    for (const Path& input : inputs) {
        // "new/../input.glb" does not exist until its folder is made.
        if (fs::equivalent(output, input, missing) || fs::equivalent(resolved, input, missing)) {
            fail("{}: the output would replace an input. Give it another name", to_text(output));
        }
    }
}

void save_file(const Path& path, std::string_view bytes) {
    std::error_code problem;
    const fs::file_status existing = fs::status(path, problem);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        cannot_write(path, "it is a folder or a device");
    }
    // Renaming would get round this, and Perforce marks files that are not checked out so.
    if (fs::exists(existing) &&
        (existing.permissions() & fs::perms::owner_write) == fs::perms::none) {
        cannot_write(path, "it is read-only");
    }
    const Path target = fs::exists(existing) ? fs::canonical(path) : fs::absolute(path);
    fs::create_directories(target.parent_path(), problem);
    if (problem) {
        cannot_write(path, problem.message());
    }

    if (!fs::exists(existing) && write_then_name(target, bytes)) {
        return;
    }
    thread_local std::mt19937_64 random(std::random_device{}());
    const Path temporary = target.parent_path() / fmt::format(".trailbake-{:016x}.tmp", random());
    if (!write_then_name(temporary, bytes) && !write_plainly(temporary, bytes)) {
        problem.assign(errno != 0 ? errno : EIO, std::generic_category());
    } else {
        if (fs::exists(existing)) {
            fs::permissions(temporary, existing.permissions(), problem);
        }
        fs::rename(temporary, target, problem);
    }
    if (problem) {
        std::error_code ignored;
        fs::remove(temporary, ignored);
        cannot_write(path, problem.message());
    }
}

} // namespace trailbake::cli
