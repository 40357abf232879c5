#include "command.h"
#include "trailbake/core/fail.h"

#include <cstdio>

namespace trailbake::cli {

std::string printable(std::string_view text) {
    std::string clean(text);
    for (char& letter : clean) {
        if ((static_cast<unsigned char>(letter) < ' ' && letter != '\n') || letter == '\x7F') {
            letter = '?';
        }
    }
    return clean;
}

void say(std::string_view message) {
    std::fputs((printable(message) + '\n').c_str(), stderr);
}

void print_data(std::string_view data) {
    if (std::fwrite(data.data(), 1, data.size(), stdout) != data.size() ||
        std::fflush(stdout) != 0) {
        fail("cannot write to standard output. Check the disk or the pipe");
    }
}

} // namespace trailbake::cli
