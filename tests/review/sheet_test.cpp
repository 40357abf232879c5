#include "review/strips.h"
#include "trailbake/review/picture/raster.h"
#include "trailbake/review/preview.h"

namespace trailbake::test {
namespace {

/// The unit square covers pixels 10 to 90 of 100, with +Y up.
Image render_square(const PlayedFile& file, bool wireframe = false) {
    const Camera camera{Mat3::Identity(), {0.5, 0.5}, 80};
    return render(make_poser(file, std::nullopt).at(0), camera, 100, 100, {.wireframe = wireframe});
}

bool near_color(const Color& color, const Color& expected) {
    return (color - expected).cwiseAbs().maxCoeff() < 0.01;
}

/// Around the pure white pixels, which no label or background has.
Eigen::AlignedBox2i white_box(const Image& image) {
    Eigen::AlignedBox2i box;
    for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) {
            if (pixel_at(image, x, y) == Color::Ones()) {
                box.extend(Eigen::Vector2i(x, y));
            }
        }
    }
    return box;
}

PreviewOptions small_sheet() {
    PreviewOptions options;
    options.size = {200, 200};
    return options;
}

} // namespace

TEST_CASE("a texture's top row is at v = 0", "[review]") {
    Image texture = blank_image(2, 2);
    set_pixel(texture, 0, 0, {1, 0, 0, 1});
    set_pixel(texture, 1, 0, {0, 1, 0, 1});
    set_pixel(texture, 0, 1, {0, 0, 1, 1});
    Baked baked = make_strip(3);
    baked.material.image = encode_png(texture);
    const Image image = render_square(through_glb(baked));
    CHECK(near_color(pixel_at(image, 15, 85), {1, 0, 0, 1}));
    CHECK(near_color(pixel_at(image, 85, 85), {0, 1, 0, 1}));
    CHECK(near_color(pixel_at(image, 15, 15), {0, 0, 1, 1}));
}

TEST_CASE("a blended surface is blended once at every pixel, seams included", "[review]") {
    Baked baked = make_strip(7);
    baked.material.alpha = AlphaMode::blend;
    baked.material.color.w() = 0.5;
    const Image image = render_square(through_glb(baked));
    int wrong = 0;
    for (int y = 10; y < 90; ++y) {
        const Color expected = (pixel_at(image, 0, y) + Color::Ones()) / 2;
        for (int x = 10; x < 90; ++x) {
            wrong += near_color(pixel_at(image, x, y), expected) ? 0 : 1;
        }
    }
    CHECK(wrong == 0);
}

TEST_CASE("what glows has a halo, and what adds only brightens", "[review]") {
    Baked baked = make_strip(1);
    baked.material.color = {1, 0, 0, 1};
    const Color background = pixel_at(render_square(through_glb(baked)), 8, 50);
    baked.material.glow = 3;
    const Image glowing = render_square(through_glb(baked));
    CHECK(pixel_at(glowing, 8, 50).x() > background.x() + 0.2);
    CHECK(pixel_at(glowing, 0, 50) == background);
    baked.material.alpha = AlphaMode::add;
    CHECK(near_color(pixel_at(render_square(through_glb(baked)), 50, 50),
                     {1, background.y(), background.z(), 1}));
}

TEST_CASE("an edge through a pixel gives it that share of the colour", "[review]") {
    const Image image = render_square(
        through_glb(make_strip(1, [](double u, double v) { return Vec3(u + 0.25 / 80, v, 0); })));
    const Color background = pixel_at(image, 0, 50);
    CHECK(near_color(pixel_at(image, 10, 50), background * 0.25 + Color::Ones() * 0.75));
    CHECK(near_color(pixel_at(image, 90, 50), background * 0.75 + Color::Ones() * 0.25));
}

TEST_CASE("the nearer surface hides the other, whichever comes first", "[review]") {
    PlayedFile file = through_glb(make_strip(1));
    Primitive slanted =
        through_glb(make_strip(1, [](double u, double v) { return Vec3(u, v, u - 0.5); })).parts[0];
    slanted.surface.color = {1, 0, 0, 1};
    file.parts.push_back(slanted);
    const Image image = render_square(file);
    CHECK(near_color(pixel_at(image, 30, 50), Color::Ones()));
    CHECK(near_color(pixel_at(image, 70, 50), {1, 0, 0, 1}));
}

TEST_CASE("a wireframe draws the edges and leaves the faces", "[review]") {
    const Image image = render_square(through_glb(make_strip(2)), true);
    CHECK(pixel_at(image, 50, 50).z() < 0.8);
    CHECK(near_color(pixel_at(image, 40, 80), Color::Ones()));
}

TEST_CASE("a flat ribbon is shown large and face on, in any plane and place", "[review]") {
    for (const int across : {1, 2}) {
        const Baked baked = make_strip(4, [&](double u, double v) -> Vec3 {
            return Vec3(100 + 2 * u, 50, 0) + Vec3::Unit(across) * v;
        });
        const Eigen::Vector2i size =
            white_box(contact_sheet(through_glb(baked), small_sheet()).image).sizes();
        CHECK(size.x() > 170);
        CHECK(std::abs(size.x() - 2 * size.y()) <= 3);
    }
}

TEST_CASE("a static mesh shows however dense it is", "[review]") {
    const Baked baked =
        make_strip(200, [](double u, double v) -> Vec3 { return flat_square(u, v) / 1000; });
    CHECK(white_box(contact_sheet(through_glb(baked), small_sheet()).image).sizes().x() > 150);
}

TEST_CASE("the bounds triangle does not widen the frame", "[review]") {
    PreviewOptions options = small_sheet();
    options.times = {0.5};
    const PlayedFile file =
        through_glb(make_moving_strip(1, 1, [](double) { return flat_square; }));
    CHECK(white_box(contact_sheet(file, options).image).sizes().x() > 150);
}

TEST_CASE("a sheet's times are those at which the effect shows", "[review]") {
    const PlayedFile file = through_glb(make_moving_strip(1, 50, [](double time) -> StripSurface {
        const double width = std::abs(time - 0.7) < 0.03 ? 1 : hidden_scale;
        return [width](double u, double v) { return Vec3(u, v * width, 0); };
    }));
    const std::vector<double> times = telling_times(make_poser(file, 0), 8);
    CHECK(times.size() == 8);
    CHECK(std::is_sorted(times.begin(), times.end()));
    CHECK(times.front() > 0.66);
    CHECK(times.back() < 0.74);
    CHECK(times.back() - times.front() > 0.04);
}

TEST_CASE("a character's sheet has a row for each clip, and the same bytes each time", "[review]") {
    const PlayedFile file = load_played_file(testdata("hero.glb"));
    PreviewOptions options = small_sheet();
    options.clips = {"Slash", "Run"};
    const Image image = contact_sheet(file, options).image;
    CHECK(image.rgba == contact_sheet(file, options).image.rgba);
    const Color gap(0, 0, 0, 1);
    CHECK(pixel_at(image, 25, 100) == gap);
    CHECK(pixel_at(image, 49, 50) == gap);
    CHECK(pixel_at(image, 25, 50) != gap);
}

TEST_CASE("an option that does not fit the file is refused", "[review]") {
    const PlayedFile still = through_glb(make_strip(1));
    const PlayedFile moving =
        through_glb(make_moving_strip(1, 1, [](double) { return flat_square; }));
    CHECK_ERROR(contact_sheet(still, {{"go"}}), "--clip has no effect");
    CHECK_ERROR(contact_sheet(still, {{}, {0.5}}), "--at has no effect");
    CHECK_ERROR(contact_sheet(moving, {{"gone"}}), "'go'");
    CHECK_ERROR(contact_sheet(moving, {{}, {1.5}}), "from 0 to 1");
    CHECK_ERROR(contact_sheet(moving, {{}, {}, std::array{20, 20}}), "from 64x32");
}

} // namespace trailbake::test
