#include "platform.h"

#include <cstdio>
#include <cstdlib>
#include <random>

#ifdef _WIN32
#include <io.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace trailbake::cli {

Path program_path() {
#if defined(_WIN32)
    char* path = nullptr;
    _get_pgmptr(&path);
    return path;
#elif defined(__APPLE__)
    std::uint32_t size = 0;
    _NSGetExecutablePath(nullptr, &size);
    std::string path(size, '\0');
    _NSGetExecutablePath(path.data(), &size);
    return path.c_str();
#else
    return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

bool write_then_name([[maybe_unused]] const Path& path, [[maybe_unused]] std::string_view bytes) {
#ifdef O_TMPFILE
    const int file = open(path.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file < 0) {
        return false;
    }
    const std::string unnamed = "/proc/self/fd/" + std::to_string(file);
    const bool named =
        write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size()) &&
        linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
    return close(file) == 0 && named;
#else
    return false;
#endif
}

std::FILE* open_passing_file(const Path& folder) {
#ifdef _WIN32
    const Path path = folder / ("trailbake-" + std::to_string(std::random_device{}()));
    return _wfopen(path.c_str(), L"w+bTD");
#else
    std::string path = folder / "trailbake-XXXXXX";
    const int file = mkstemp(path.data());
    if (file < 0) {
        return nullptr;
    }
    unlink(path.c_str());
    return fdopen(file, "w+b");
#endif
}

bool messages_go_to_terminal() {
#ifdef _WIN32
    return _isatty(_fileno(stderr)) != 0;
#else
    return isatty(STDERR_FILENO) != 0;
#endif
}

} // namespace trailbake::cli
