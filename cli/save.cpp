#include "command.h"
#include "platform.h"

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

std::error_code replace_file(const Path& target, const fs::file_status& existing,
                             std::string_view bytes) {
    thread_local std::mt19937_64 random(std::random_device{}());
    const Path temporary = target.parent_path() / fmt::format(".trailbake-{:016x}.tmp", random());
    std::error_code problem;
    if (!write_then_name(temporary, bytes) && !write_plainly(temporary, bytes)) {
        problem.assign(errno != 0 ? errno : EIO, std::generic_category());
    } else {
        if (fs::exists(existing)) {
            fs::permissions(temporary, existing.permissions(), problem);
        }
        fs::rename(temporary, target, problem);
    }
    if (std::error_code ignored; problem) {
        fs::remove(temporary, ignored);
    }
    return problem;
}

} // namespace

void refuse_to_replace(const Path& output, const std::set<Path>& inputs) {
    const Path real = real_path(output);
    for (const Path& input : inputs) {
        std::error_code missing;
        if (real == real_path(input) || fs::equivalent(real, input, missing)) {
            fail("{}: the output would replace an input. Give it another name", to_text(output));
        }
    }
}

void check_writable(const Path& path) {
    std::error_code missing;
    const fs::file_status existing = fs::status(real_path(path), missing);
    if (fs::exists(existing) && !fs::is_regular_file(existing)) {
        cannot_write(path, "it is a folder or a device");
    }
    // Renaming would get round this, and Perforce marks files that are not checked out so.
    if (fs::exists(existing) &&
        (existing.permissions() & fs::perms::owner_write) == fs::perms::none) {
        cannot_write(path, "it is read-only");
    }
}

void save_file(const Path& path, std::string_view bytes) {
    check_writable(path);
    std::error_code problem;
    const Path target = real_path(path);
    const fs::file_status existing = fs::status(target, problem);
    fs::create_directories(target.parent_path(), problem);
    if (problem) {
        cannot_write(path, problem.message());
    }

    if (!fs::exists(existing) && write_then_name(target, bytes)) {
        return;
    }
    // A run that clears this folder may take the temporary file away.
    constexpr int most_attempts = 5;
    for (int attempt = 0; attempt < most_attempts; ++attempt) {
        if ((problem = replace_file(target, existing, bytes)) !=
            std::errc::no_such_file_or_directory) {
            break;
        }
    }
    if (problem) {
        cannot_write(path, problem.message());
    }
}

void clear_temporaries(const Path& folder) {
    std::error_code problem;
    for (const auto& entry : fs::directory_iterator(folder, problem)) {
        if (matches_glob(".trailbake-????????????????.tmp", to_text(entry.path().filename()))) {
            fs::remove(entry.path(), problem);
        }
    }
}

void save_missing(const std::map<Path, Bytes>& files) {
    for (const auto& file : files) {
        if (std::error_code unknown; !std::filesystem::exists(file.first, unknown)) {
            save_file(file.first, file.second);
        }
    }
}

void touch_file(const Path& path) {
    std::error_code problem;
    if (!fs::is_regular_file(path, problem)) {
        save_file(path, "");
    }
    // A new file too: naming it has touched its folder, which may be a dependency.
    fs::last_write_time(path, fs::file_time_type::clock::now(), problem);
    if (problem) {
        cannot_write(path, problem.message());
    }
}

} // namespace trailbake::cli
