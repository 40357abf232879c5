#include "trailbake/core/image.h"

#include "trailbake/core/fail.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <memory>

namespace trailbake {

namespace {

/// `texel` is a whole number, which may be far outside the range of an int.
int wrapped_texel(double texel, int size, Wrap wrap) {
    if (wrap == Wrap::clamp || (texel >= 0 && texel < size)) {
        return static_cast<int>(std::clamp(texel, 0.0, size - 1.0));
    }
    const int period = wrap == Wrap::mirror ? 2 * size : size;
    const int place = (static_cast<int>(std::fmod(texel, period)) + period) % period;
    return place < size ? place : period - 1 - place;
}

} // namespace

Image blank_image(int width, int height, bool is_opaque) {
    Image image{width, height, std::vector<std::uint8_t>(std::size_t{4} * width * height)};
    for (std::size_t alpha = 3; is_opaque && alpha < image.rgba.size(); alpha += 4) {
        image.rgba[alpha] = 255;
    }
    return image;
}

Color pixel_at(const Image& image, int x, int y) {
    return pixel_bytes(image, x, y) / 255;
}

void set_pixel(Image& image, int x, int y, const Color& color) {
    std::uint8_t* pixel = &image.rgba[pixel_offset(image, x, y)];
    for (int channel = 0; channel < 4; ++channel) {
        pixel[channel] = static_cast<std::uint8_t>(std::lround(saturate(color[channel]) * 255));
    }
}

TRAILBAKE_HOT Color color_between(const Image& image, const Vec2& place,
                                  const std::array<Wrap, 2>& wraps) {
    const Vec2 corner(std::floor(place.x()), std::floor(place.y()));
    const Vec2 fraction = place - corner;
    const int left = wrapped_texel(corner.x(), image.width, wraps[0]);
    const int right = wrapped_texel(corner.x() + 1, image.width, wraps[0]);
    const auto along_row = [&](double row) -> Color {
        const int y = wrapped_texel(row, image.height, wraps[1]);
        return pixel_bytes(image, left, y) * (1 - fraction.x()) +
               pixel_bytes(image, right, y) * fraction.x();
    };
    return (along_row(corner.y()) * (1 - fraction.y()) + along_row(corner.y() + 1) * fraction.y()) /
           255;
}

Image with_brightness_as_alpha(Image image) {
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            const Color color = pixel_at(image, x, y);
            const double bright = color.head<3>().maxCoeff();
            const Vec3 hue = bright > 0 ? Vec3(color.head<3>() / bright) : Vec3::Ones();
            set_pixel(image, x, y, {hue.x(), hue.y(), hue.z(), color.w() * bright});
        }
    }
    return image;
}

std::string image_type(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) {
        return "image/png";
    }
    if (bytes.starts_with("\xFF\xD8\xFF")) {
        return "image/jpeg";
    }
    if (bytes.starts_with("RIFF") && bytes.size() > 12 && bytes.substr(8, 4) == "WEBP") {
        return "image/webp";
    }
    return bytes.starts_with("\xABKTX 20") ? "image/ktx2" : "";
}

Image decode_image(std::string_view bytes) {
    const std::string type = image_type(bytes);
    if (type != "image/png" && type != "image/jpeg") {
        fail("not a PNG or JPEG image. Save it as one of those");
    }
    const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
    const auto size = static_cast<int>(bytes.size());
    Image image;
    int channels = 0;
    stbi_info_from_memory(data, size, &image.width, &image.height, &channels);
    if (std::max(image.width, image.height) > limits::image_side) {
        fail("{} by {} pixels is past the limit of {} a side. Scale it down", image.width,
             image.height, limits::image_side);
    }
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(data, size, &image.width, &image.height, &channels, 4),
        stbi_image_free);
    if (!pixels) {
        fail("the image is damaged or cut short. Save it again");
    }
    image.rgba.assign(pixels.get(), pixels.get() + pixel_offset(image, 0, image.height));
    return image;
}

void append_bytes(void* bytes, void* data, int size) {
    static_cast<Bytes*>(bytes)->append(static_cast<const char*>(data), size);
}

Bytes encode_png(const Image& image) {
    Bytes bytes;
    stbi_write_png_to_func(append_bytes, &bytes, image.width, image.height, 4, image.rgba.data(),
                           0);
    return bytes;
}

} // namespace trailbake
