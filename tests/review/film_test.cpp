#include "review/strips.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"

#include <stb_image.h>

#include <random>

namespace trailbake::test {
namespace {

/// Decodes with stb, since giflib wrote it.
std::vector<Image> read_gif(const Bytes& bytes) {
    Image frame;
    int count = 0;
    int channels = 0;
    int* delays = nullptr;
    stbi_uc* pixels = stbi_load_gif_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()),
                                                static_cast<int>(bytes.size()), &delays,
                                                &frame.width, &frame.height, &count, &channels, 4);
    const std::size_t size = std::size_t{4} * frame.width * frame.height;
    std::vector<Image> frames(count, frame);
    for (std::size_t index = 0; index < frames.size(); ++index) {
        frames[index].rgba.assign(pixels + index * size, pixels + (index + 1) * size);
    }
    stbi_image_free(pixels);
    stbi_image_free(delays);
    return frames;
}

} // namespace

TEST_CASE("a GIF has the colours of its frames, and loops", "[review]") {
    std::mt19937 random(1);
    std::vector<Image> frames(3, blank_image(64, 32));
    for (Image& frame : frames) {
        for (int pixel = 0; pixel < 64 * 32; ++pixel) {
            const double level = pixel % 2 == 0 ? 0.5 : static_cast<double>(random() % 256) / 255;
            set_pixel(frame, pixel % 64, pixel / 64, {level, level / 2, 1 - level, 1});
        }
    }
    const Bytes gif = encode_gif(frames, 4);
    CHECK(mentions(gif, "NETSCAPE2.0"));
    const std::vector<Image> read = read_gif(gif);
    REQUIRE(read.size() == frames.size());
    for (std::size_t index = 0; index < read.size(); ++index) {
        CHECK(std::ranges::equal(read[index].rgba, frames[index].rgba,
                                 [](int left, int right) { return std::abs(left - right) <= 3; }));
    }
}

TEST_CASE("a film plays its clip at the speed asked for, and turns what does not move",
          "[review]") {
    const PlayedFile growing = through_glb(make_moving_strip(1, 1, [](double time) -> StripSurface {
        return [time](double u, double v) { return Vec3(u * time, v, 0); };
    }));
    const std::vector<Image> frames =
        read_gif(make_film(growing, {.size = std::array{120, 120}, .speed = 2.5}).gif);
    REQUIRE(frames.size() == 10);
    const auto white = [](const Image& frame) {
        int count = 0;
        for (int x = 0; x < frame.width; ++x) {
            count += pixel_at(frame, x, frame.height / 2).x() > 0.5 ? 1 : 0;
        }
        return count;
    };
    CHECK(white(frames[8]) > 50);
    CHECK(std::abs(white(frames[8]) - 2 * white(frames[4])) <= 2);
    const std::vector<Image> turning =
        read_gif(make_film(through_glb(make_strip(1)), {.size = std::array{60, 60}}).gif);
    CHECK(white(turning.at(turning.size() / 4)) < white(turning.front()) / 4);
    CHECK_ERROR(make_film(growing, {.times = {0.5}}), "--at has no effect");
    CHECK_ERROR(make_film(growing, {.speed = 0.01}), "past the limit");
}

} // namespace trailbake::test
