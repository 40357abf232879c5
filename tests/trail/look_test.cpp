#include "support/trails.h"
#include "trailbake/core/image.h"
#include "trailbake/mesh/paint.h"
#include "trailbake/trail/mesh/strip.h"

namespace trailbake::test {
namespace {

Image texture_of(const std::string& flags) {
    const Job job = finish_job(
        read_request(make_request(Kind::trail, "rig.glb", "--bone hand --height 1 " + flags)));
    return decode_image(trail_material(job.trail, job.material).image);
}

/// The UV that a renderer interpolates at a point of a mesh in the XY plane.
Vec2 uv_at(const Mesh& mesh, const Vec2& point) {
    for (std::size_t first = 0; first < mesh.indices.size(); first += 3) {
        Mat3 corners;
        Eigen::Matrix<double, 2, 3> uvs;
        for (int corner = 0; corner < 3; ++corner) {
            const std::uint32_t vertex = mesh.indices[first + corner];
            corners.col(corner) = mesh.positions[vertex].head<2>().homogeneous();
            uvs.col(corner) = mesh.uvs[vertex];
        }
        const Vec3 weights = corners.inverse() * Vec3(point.homogeneous());
        if (weights.minCoeff() > -1e-6) {
            return uvs * weights;
        }
    }
    fail("no triangle holds the point");
}

} // namespace

TEST_CASE("The default texture shows the whole blade at the head, and nothing at the tail",
          "[trail]") {
    const Image image = texture_of("");
    for (int y = 0; y < image.height; ++y) {
        REQUIRE(pixel_at(image, image.width - 1, y).w() == 0);
        REQUIRE((y < 4 || y >= image.height - 4 || pixel_at(image, 0, y).w() > 0.2));
    }
}

TEST_CASE("Each look shows on a dark and a light background, wears away, and is its own",
          "[trail]") {
    std::set<Bytes> seen;
    for (const Look& look : all_looks()) {
        INFO(look.name);
        const Image image = texture_of(std::string("--look ") + look.name);
        CHECK(seen.insert(encode_png(image)).second);
        CHECK(encode_png(image).size() < 100'000);
        int seen_on_dark = 0;
        int seen_on_light = 0;
        double young_opacity = 0;
        double old_opacity = 0;
        for (int pixel = 0; pixel < image.width * image.height; ++pixel) {
            const int x = pixel % image.width;
            const Color color = pixel_at(image, x, pixel / image.width);
            const auto stands_out = [&](double grey) {
                return (color.head<3>().array() - grey).abs().maxCoeff() * color.w() > 0.3;
            };
            seen_on_dark += stands_out(0.1) ? 1 : 0;
            seen_on_light += stands_out(0.85) ? 1 : 0;
            if (2 * x < image.width) {
                young_opacity += color.w();
            } else {
                old_opacity += color.w();
            }
            REQUIRE((x + 1 < image.width || color.w() == 0));
        }
        CHECK(std::min(seen_on_dark, seen_on_light) > image.width * image.height / 25);
        CHECK(old_opacity < young_opacity / 2);
    }
}

TEST_CASE("One colour of the user's keeps a look's shading", "[trail]") {
    const Image image = texture_of("--look fire --color #0f0");
    const Color fresh = pixel_at(image, 2, 80);
    const Color spent = pixel_at(image, image.width * 2 / 3, 80);
    CHECK((fresh.y() > fresh.x() + 0.2 && fresh.x() == fresh.z()));
    CHECK(spent.y() < fresh.y() - 0.2);
}

TEST_CASE("A look that tiles has no seam", "[trail]") {
    for (const Look& look : all_looks()) {
        const Image image = paint_look(look, {.tiles = true, .cores = 1});
        const auto step = [&](int from, int to) {
            double sum = 0;
            for (int y = 0; y < image.height; ++y) {
                sum += (pixel_at(image, from, y) - pixel_at(image, to, y)).norm();
            }
            return sum;
        };
        double largest = 0;
        for (int x = 1; x < image.width; ++x) {
            largest = std::max(largest, step(x - 1, x));
        }
        INFO(look.name);
        CHECK(step(image.width - 1, 0) <= 1.2 * largest);
    }
}

TEST_CASE("Glow and alpha reach every format, for trails and ropes", "[trail]") {
    for (const std::string output : {" --output a.glb", " --output a.fbx", " --output a.json"}) {
        const auto trail = [&](const std::string& flags) {
            return bake_trail_of(sliding_rig(1),
                                 fmt::format("--bone hand --height 1 {}{}", flags, output))
                .effect()
                .surface;
        };
        INFO(output);
        const Surface fire = trail("--look fire --glow 4 --alpha add");
        CHECK((fire.glow == 4 && fire.alpha_mode == AlphaMode::add && !fire.lit));
        CHECK(fire.color == Vec4::Ones());
        CHECK(trail("--look fire").glow > 1);
        CHECK(trail("--look fire --glow 0").glow == 0);
        CHECK(trail("--alpha mask").alpha_mode == AlphaMode::mask);
        const std::string hung = "--from 0,1,0 --length 1 --profile tube" + output;
        const Surface cable =
            bake_one(Kind::rope, "", hung + " --color #f00 --glow 2").effect().surface;
        CHECK((cable.lit && cable.glow == 2 && cable.color == Vec4(1, 0, 0, 1)));
        const Surface bolt = bake_one(Kind::rope, "", hung + " --look lightning").effect().surface;
        CHECK((!bolt.lit && bolt.glow > 1 && bolt.texture && bolt.wraps[0] == Wrap::repeat));
    }
    CHECK_ERROR(bake_one(Kind::rope, "", "--from 0,1,0 --length 1 --end-color #f00 --glow 2"),
                "--glow does not go with");
}

TEST_CASE("Colours run over age, and a soft edge clears both sides", "[trail]") {
    const Image ends = texture_of("--color #f00 --end-color 0,0,1 --soft-edge 0.3");
    CHECK(pixel_at(ends, 0, 64).head<3>() == Vec3(1, 0, 0));
    CHECK(pixel_at(ends, ends.width - 1, 64).head<3>() == Vec3(0, 0, 1));
    CHECK(pixel_at(ends, 0, 124).w() < 0.05);
    CHECK(pixel_at(texture_of("--gradient 0:#000,0.4:#0f0,0.6:#0f0,1:#000"), 32, 64).head<3>() ==
          Vec3(0, 1, 0));
}

TEST_CASE("Black in a texture that adds light is clear", "[trail]") {
    Image source = blank_image(1, 2);
    set_pixel(source, 0, 0, {0, 0, 0, 1});
    set_pixel(source, 0, 1, {0.4, 0.2, 0, 1});
    const Scratch scratch;
    const Image image =
        texture_of("--alpha add --texture " + to_text(scratch.write("t.png", encode_png(source))));
    CHECK(pixel_at(image, 0, 0).w() == 0);
    CHECK((pixel_at(image, 0, 1) - Color(1, 0.5, 0, 0.4)).norm() < 0.01);
}

TEST_CASE("The user's texture keeps its colours, and fades", "[trail]") {
    Image source = blank_image(1, 2);
    set_pixel(source, 0, 0, {1, 0, 0, 1});
    set_pixel(source, 0, 1, {0, 1, 0, 0.6});
    const Scratch scratch;
    const Image image = texture_of("--opacity 0:1,1:0 --texture " +
                                   to_text(scratch.write("t.png", encode_png(source))));
    CHECK(pixel_at(image, 0, 0) == Color(1, 0, 0, 1));
    CHECK((pixel_at(image, 21, 1) - Color(0, 1, 0, 0.4)).norm() < 0.01);
    CHECK(pixel_at(image, 63, 0).w() == 0);
    CHECK_ERROR(texture_of("--texture " + to_text(scratch.write("t.jpg", "GIF89a"))),
                "t.jpg: not a PNG or JPEG");
}

TEST_CASE("A texture does not kink where the strip tapers", "[trail]") {
    const Result result = bake_trail_of(
        sliding_rig(1),
        "--bone hand --height 1 --width-curve 0:0.2,1:1 --pivot 0.5 --playback static");
    CHECK(column_at(result, 1).size() == 2);
    CHECK(std::abs(uv_at(result.effect().mesh, {0.5, 0.5}).y() - 0.5) < 0.02);
    CHECK(std::abs(visible_area_at(result, 0) - 0.6) < 1e-6);
}

TEST_CASE("UVs follow age, or distance stretched or tiled", "[trail]") {
    // A quarter of the way in the first three quarters of the time.
    const Json rig = hand_rig({{1, "translation", {0, 0.75, 1}, {0, 0, 0, 0.25, 0, 0, 1, 0, 0}}});
    const auto u_at = [&](const std::string& flags, double x) {
        const Result result =
            bake_trail_of(rig, "--bone hand --height 1 --playback static --uv " + flags);
        return uv_at(result.effect().mesh, {x, 0.4}).x();
    };
    CHECK(std::abs(u_at("age", 0.25) - 0.25) < 1e-6);
    CHECK(std::abs(u_at("stretch", 0.25) - 0.75) < 1e-6);
    CHECK(std::abs(u_at("repeat --tile-length 0.3", 0.75) - 2.5) < 1e-6);
}

TEST_CASE("A moving trail tapers toward its tip, and has area in its bind pose", "[trail]") {
    const Result result =
        bake_trail_of(sliding_rig(4), "--bone hand --height 1 --width-curve 0:1,1:0 --columns 2");
    CHECK(std::abs(visible_area_at(result, 0.5) - 0.5) < 2e-3);
    CHECK(std::abs(result.at(0.5)[column_at(result, 0).back()].y() - 1) < 2e-3);
    CHECK(result.metadata().at("counts").at("triangles") ==
          (column_at(result, 1).size() - 1) * 2 * 2 + 1);
}

} // namespace trailbake::test
