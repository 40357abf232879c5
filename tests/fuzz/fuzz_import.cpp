#include "fuzz/exercise.h"
#include "fuzz/exercise_fbx.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    trailbake::test::exercise_import(bytes);
    trailbake::test::exercise_fbx(bytes);
    return 0;
}
