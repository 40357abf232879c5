#include "trailbake/review/picture/raster.h"

#include <gif_lib.h>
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
namespace {

/// Colours that suit some pictures, and which of them stands for each colour in those.
struct Palette {
    std::vector<std::array<std::uint8_t, 3>> colors;
    std::vector<std::uint8_t> by_bin;
};

/// Colours that differ only in their two lowest bits share a bin.
std::size_t color_bin(const std::uint8_t* rgb) {
    return (rgb[0] >> 2U << 12U) | (rgb[1] >> 2U << 6U) | (rgb[2] >> 2U);
}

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

struct ColorBin {
    std::size_t index = 0;
    Vec3 color = Vec3::Zero();
    double weight = 0;
};

struct ColorGroup {
    std::span<ColorBin> bins;
    Vec3 mean = Vec3::Zero();
    Vec3 spread = Vec3::Zero(); ///< The weighted sum of squares about the mean.
};

ColorGroup group_of(std::span<ColorBin> bins) {
    ColorGroup group{bins};
    double weight = 0;
    for (const ColorBin& bin : bins) {
        group.mean += bin.color * bin.weight;
        weight += bin.weight;
    }
    group.mean /= weight;
    for (const ColorBin& bin : bins) {
        group.spread += (bin.color - group.mean).cwiseAbs2() * bin.weight;
    }
    return group;
}

std::vector<ColorBin> used_bins(std::span<const Image> pictures, std::size_t count) {
    std::vector<ColorBin> bins(count);
    for (const Image& picture : pictures) {
        for (std::size_t at = 0; at < picture.rgba.size(); at += 4) {
            const std::uint8_t* rgb = &picture.rgba[at];
            ColorBin& bin = bins[color_bin(rgb)];
            bin = {color_bin(rgb), bin.color + Vec3(rgb[0], rgb[1], rgb[2]), bin.weight + 1};
        }
    }
    std::erase_if(bins, [](const ColorBin& bin) { return bin.weight == 0; });
    for (ColorBin& bin : bins) {
        bin.color /= bin.weight;
    }
    return bins;
}

/// By Heckbert's median cut. giflib has one too, but its five bits a channel band every halo.
Palette choose_palette(std::span<const Image> pictures, std::size_t most_colors) {
    Palette palette{{}, std::vector<std::uint8_t>(std::size_t{1} << 18U)};
    std::vector<ColorBin> bins = used_bins(pictures, palette.by_bin.size());
    std::vector groups{group_of(bins)};
    while (groups.size() < std::min(most_colors, bins.size())) {
        ColorGroup& widest = *std::ranges::max_element(groups, {}, [](const ColorGroup& group) {
            return group.bins.size() > 1 ? group.spread.maxCoeff() : -1;
        });
        Eigen::Index axis = 0;
        widest.spread.maxCoeff(&axis);
        const std::span<ColorBin> all = widest.bins;
        const auto above = std::stable_partition(all.begin(), all.end(), [&](const ColorBin& bin) {
            return bin.color[axis] <= widest.mean[axis];
        });
        const auto count = std::clamp<std::size_t>(above - all.begin(), 1, all.size() - 1);
        widest = group_of(all.first(count));
        groups.push_back(group_of(all.subspan(count)));
    }
    for (const ColorGroup& group : groups) {
        for (const ColorBin& bin : group.bins) {
            palette.by_bin[bin.index] = static_cast<std::uint8_t>(palette.colors.size());
        }
        const auto byte = [&](int channel) {
            return static_cast<std::uint8_t>(std::lround(group.mean[channel]));
        };
        palette.colors.push_back({byte(0), byte(1), byte(2)});
    }
    return palette;
}

} // namespace

Bytes encode_picture(const Image& image) {
    // Each row as its difference from the one above. Trying all five filters gains little.
    [[maybe_unused]] static const int filter = stbi_write_force_png_filter = 2;
    Bytes bytes;
    stbi_write_png_to_func(append_bytes, &bytes, image.width, image.height, 4, image.rgba.data(),
                           0);
    return bytes;
}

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

void reduce_colors(Image& image, std::size_t most_colors) {
    const Palette palette = choose_palette({&image, 1}, most_colors);
    for (std::size_t at = 0; at < image.rgba.size(); at += 4) {
        if (std::uint8_t* pixel = &image.rgba[at]; pixel[3] > 0) {
            std::ranges::copy(palette.colors[palette.by_bin[color_bin(pixel)]], pixel);
        }
    }
}

} // namespace trailbake
