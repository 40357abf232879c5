#include "fuzz/exercise.h"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    trailbake::test::exercise_import({reinterpret_cast<const char*>(data), size});
    return 0;
}
