#include "spool.h"

#include "platform.h"
#include "trailbake/core/fail.h"

namespace trailbake::cli {

std::function<Bytes()> Spool::keep(const Bytes& bytes) {
    const std::scoped_lock lock(mutex);
    if (!file) {
        std::error_code missing;
        const Path folder = std::filesystem::temp_directory_path(missing);
        file.reset(missing ? nullptr : open_passing_file(folder));
    }
    std::fpos_t position{};
    if (!file || std::fseek(file.get(), 0, SEEK_END) != 0 ||
        std::fgetpos(file.get(), &position) != 0 ||
        std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
        std::fflush(file.get()) != 0) {
        fail("cannot write to the system's temporary folder. Check its free space, or name another "
             "in TMPDIR (TMP on Windows)");
    }
    return [this, position, size = bytes.size()] {
        Bytes kept(size, '\0');
        const std::scoped_lock reading(mutex);
        if (std::fsetpos(file.get(), &position) != 0 ||
            std::fread(kept.data(), 1, size, file.get()) != size) {
            fail("cannot read back from the system's temporary folder. Check that disk");
        }
        return kept;
    };
}

} // namespace trailbake::cli
