#include "trailbake/review/picture/encode.h"

#include <zlib.h>

#include <cstdlib>

namespace {

unsigned char* deflate_rows(const unsigned char* rows, int size, int* packed_size, int) {
    uLongf room = compressBound(static_cast<uLong>(size));
    auto* packed = static_cast<unsigned char*>(std::malloc(room));
    compress2(packed, &room, rows, static_cast<uLong>(size), 3);
    *packed_size = static_cast<int>(room);
    return packed;
}

} // namespace

// A copy of stb's writer for this file alone, since it takes its compressor only when compiled.
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#define STBIW_ZLIB_COMPRESS deflate_rows
#include <stb_image_write.h>

namespace trailbake {

Bytes encode_picture(const Image& image) {
    // Each row as its difference from the one above. Trying all five filters gains little.
    [[maybe_unused]] static const int filter = stbi_write_force_png_filter = 2;
    Bytes bytes;
    stbi_write_png_to_func(append_bytes, &bytes, image.width, image.height, 4, image.rgba.data(),
                           0);
    return bytes;
}

} // namespace trailbake
