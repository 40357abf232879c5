#include "trailbake/core/fail.h"
#include "trailbake/review/picture/encode.h"

#include <gif_lib.h>

#include <memory>

namespace trailbake {
namespace {

/// The one index that has no colour. It leaves the last frame's pixel, and packs well.
constexpr int unchanged = 255;

void check_gif(int status) {
    if (status != GIF_OK) {
        fail("the GIF cannot be made. Try a smaller --size");
    }
}

void put_screen(GifFileType* gif, const Image& frame, const Palette& palette) {
    std::array<GifColorType, 256> colors{};
    std::ranges::transform(palette.colors, colors.begin(), [](const auto& rgb) {
        return GifColorType{rgb[0], rgb[1], rgb[2]};
    });
    const ColorMapObject map{colors.size(), 8, false, colors.data()};
    EGifSetGifVersion(gif, true);
    check_gif(EGifPutScreenDesc(gif, frame.width, frame.height, 8, 0, &map));
    constexpr std::array<GifByteType, 3> forever{1, 0, 0};
    check_gif(EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE));
    check_gif(EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0"));
    check_gif(EGifPutExtensionBlock(gif, forever.size(), forever.data()));
    check_gif(EGifPutExtensionTrailer(gif));
}

} // namespace

Bytes encode_gif(std::span<const Image> frames, int centiseconds) {
    Bytes bytes;
    const auto append = [](GifFileType* gif, const GifByteType* data, int size) {
        static_cast<Bytes*>(gif->UserData)->append(reinterpret_cast<const char*>(data), size);
        return size;
    };
    const auto close = [](GifFileType* gif) { EGifCloseFile(gif, nullptr); };
    std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&bytes, append, nullptr));
    check_gif(gif ? GIF_OK : GIF_ERROR);
    const Palette palette = choose_palette(frames, unchanged);
    put_screen(gif.get(), frames.front(), palette);

    const GraphicsControlBlock control{DISPOSE_DO_NOT, false, centiseconds, unchanged};
    std::array<GifByteType, 4> packed_control{};
    EGifGCBToExtension(&control, packed_control.data());
    std::vector<GifPixelType> shown(frames.front().rgba.size() / 4, unchanged);
    std::vector<GifPixelType> pixels(shown.size());
    for (const Image& frame : frames) {
        for (std::size_t pixel = 0; pixel < pixels.size(); ++pixel) {
            const GifPixelType color = palette.by_bin[color_bin(&frame.rgba[4 * pixel])];
            pixels[pixel] = std::exchange(shown[pixel], color) == color ? unchanged : color;
        }
        check_gif(EGifPutExtension(gif.get(), GRAPHICS_EXT_FUNC_CODE, packed_control.size(),
                                   packed_control.data()));
        check_gif(EGifPutImageDesc(gif.get(), 0, 0, frame.width, frame.height, false, nullptr));
        check_gif(EGifPutLine(gif.get(), pixels.data(), static_cast<int>(pixels.size())));
    }
    gif.reset(); // Ends the file.
    return bytes;
}

} // namespace trailbake
