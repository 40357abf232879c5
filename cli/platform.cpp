#include "platform.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <random>

#ifdef _WIN32
#define NOMINMAX 1
#define WIN32_LEAN_AND_MEAN
#include <fcntl.h>
#include <io.h>
#include <windows.h>
// It needs windows.h first.
#include <shellapi.h>
#else
#include <fcntl.h>
#include <unistd.h>
#endif
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

namespace trailbake::cli {

std::vector<std::string> start_program(int count, [[maybe_unused]] char** arguments) {
#ifdef _WIN32
    // Output has the same bytes on every system.
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    static const UINT code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(code_page); });
    // `arguments` are in the system's code page, which lacks most letters.
    wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words;
    for (int index = 1; index < count; ++index) {
        const std::u8string word = Path(wide[index]).u8string();
        words.emplace_back(word.begin(), word.end());
    }
    LocalFree(wide);
    return words;
#else
    // Past a quota, let the write fail, so that its temporary file is removed.
    std::signal(SIGXFSZ, SIG_IGN);
    return {arguments + std::min(count, 1), arguments + count};
#endif
}

Path program_path() {
#if defined(_WIN32)
    constexpr DWORD longest_path = 32768;
    std::wstring path(longest_path, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), longest_path));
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
