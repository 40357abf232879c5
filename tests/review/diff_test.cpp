#include "review/strips.h"
#include "trailbake/review/diff/compare.h"
#include "trailbake/write/formats.h"

namespace trailbake::test {
namespace {

using Kinds = std::vector<ChangeKind>;

Comparison compare_files(const PlayedFile& first, const PlayedFile& second, const std::string& name,
                         const DiffOptions& options) {
    Comparison total;
    judge(total, compare_played({&first, &second}, options.tolerance), name, options.tolerance);
    return total;
}

Comparison compare_baked(const Baked& first, const Baked& second, double tolerance = 1e-4) {
    return compare_files(through_glb(first), through_glb(second), "strip.glb", {tolerance});
}

Kinds kinds_of(const Comparison& comparison) {
    Kinds kinds;
    kinds.reserve(comparison.changes.size());
    for (const Change& change : comparison.changes) {
        kinds.push_back(change.kind);
    }
    return kinds;
}

/// The kinds of change, which must not depend on the order of the files.
Kinds changed(const Baked& one, const Baked& other, double tolerance = 1e-4) {
    Kinds kinds = kinds_of(compare_baked(one, other, tolerance));
    CHECK(kinds == kinds_of(compare_baked(other, one, tolerance)));
    return kinds;
}

/// The square, lifted along Z by a function of time.
Baked lifted_square(int spans, int frames, const std::function<double(double)>& lift) {
    return make_moving_strip(spans, frames, [&](double time) -> StripSurface {
        return [z = lift(time)](double u, double v) { return Vec3(u, v, z); };
    });
}

/// Strips side by side along X, each with UVs from 0 to 1, as in an atlas.
Baked tiled_strip(int tiles, int spans) {
    Baked baked;
    Mesh& mesh = baked.mesh;
    for (int tile = 0; tile < tiles; ++tile) {
        const Mesh next =
            make_strip(spans, [&](double u, double v) { return Vec3(tile + u, v, 0); }).mesh;
        for (const std::uint32_t index : next.indices) {
            mesh.indices.push_back(index + static_cast<std::uint32_t>(mesh.positions.size()));
        }
        mesh.positions.insert(mesh.positions.end(), next.positions.begin(), next.positions.end());
        mesh.uvs.insert(mesh.uvs.end(), next.uvs.begin(), next.uvs.end());
    }
    return baked;
}

} // namespace

TEST_CASE("one vertex that moves just past the tolerance is found", "[review]") {
    const Baked golden = make_strip(50);
    for (const int spans : {50, 73}) {
        for (const int axis : {1, 2}) {
            Baked edited = make_strip(spans);
            edited.mesh.positions[41][axis] += 0.00012;
            CHECK(changed(golden, edited) == Kinds{ChangeKind::position});
            CHECK(changed(golden, edited, 0.00013).empty());
            CHECK(std::abs(*compare_baked(golden, edited).worst->distance - 0.00012) < 1e-6);
        }
    }
}

TEST_CASE("two meshes of one arc differ by the sag of the coarser", "[review]") {
    const Comparison result =
        compare_baked(make_strip(10, quarter_ring), make_strip(20, quarter_ring));
    CHECK(kinds_of(result) == Kinds{ChangeKind::position});
    CHECK(std::abs(*result.worst->distance - (1 - std::cos(pi / 40))) < 1e-5);
}

TEST_CASE("the worst change has its clip, time and distance, whatever the keys", "[review]") {
    const Baked steady = lifted_square(3, 1, [](double time) { return time; });
    CHECK(changed(steady, lifted_square(5, 7, [](double time) { return time; })).empty());

    const Baked bumped =
        lifted_square(5, 100, [](double time) { return time + (time == 0.37 ? 0.002 : 0); });
    for (const Comparison& result :
         {compare_baked(steady, bumped), compare_baked(bumped, steady)}) {
        REQUIRE(kinds_of(result) == Kinds{ChangeKind::position});
        CHECK(result.worst->clip == "go");
        CHECK(std::abs(*result.worst->time - 0.37) < 1e-6);
        CHECK(std::abs(*result.worst->distance - 0.002) < 1e-6);
    }
}

TEST_CASE("an arc and a chord with the same keys differ between them", "[review]") {
    Baked turning = make_strip(1);
    turning.playback = Playback::skinned;
    turning.mesh.influences.resize(4);
    turning.joints.resize(1);
    turning.culling = Box(Vec3::Constant(-2), Vec3::Constant(2));
    const Quat quarter(Eigen::AngleAxisd(pi / 2, Vec3::UnitY()));
    turning.animations.push_back({"go", 1, {{}, {Vec3::Zero(), quarter}}, {{{0, 1}}}});
    const Baked sliding = make_moving_strip(1, 1, [](double time) -> StripSurface {
        return [time](double u, double v) { return Vec3(u * (1 - time), v, -u * time); };
    });
    const Comparison result = compare_baked(turning, sliding);
    CHECK(result.worst->time == 0.5);
    CHECK(std::abs(*result.worst->distance - (1 - std::sqrt(0.5))) < 1e-6);
}

TEST_CASE("where an effect hides does not matter, but whether it hides does", "[review]") {
    const auto hidden_at = [](double x) {
        return make_moving_strip(2, 1, [x](double) -> StripSurface {
            return
                [x](double u, double v) { return Vec3(x + u * hidden_scale, v * hidden_scale, 0); };
        });
    };
    CHECK(changed(hidden_at(0), hidden_at(3)).empty());
    CHECK(changed(hidden_at(0), lifted_square(2, 1, [](double) { return 0; })) ==
          Kinds{ChangeKind::position});
}

TEST_CASE("a hairline that a strip opens from is no change, but a thin strip that moves is",
          "[review]") {
    const auto opening = [](int spans, double first_length, double last_width) {
        return make_moving_strip(spans, 2, [=](double time) -> StripSurface {
            const Vec2 size(time < 1 ? 0.002 : last_width, time == 0 ? first_length : 1);
            return [size](double u, double v) { return Vec3(u * size.x(), v * size.y(), 0); };
        });
    };
    CHECK(changed(opening(2, 1, 1), opening(3, 0.1, 1), 0.005).empty());
    CHECK(changed(opening(2, 1, 1), opening(3, 0.1, 1), 0.0005) == Kinds{ChangeKind::position});
    CHECK(changed(opening(2, 1, 0.002), opening(3, 0.1, 0.002), 0.005) ==
          Kinds{ChangeKind::position});
}

TEST_CASE("two meshes may end their tails apart only where the texture has faded", "[review]") {
    const auto ending = [](int spans, double end, std::uint8_t last_alpha) {
        Baked baked = make_moving_strip(spans, 1, [end](double) -> StripSurface {
            return [end](double u, double v) { return Vec3(u == 1 ? end : u, v, 0); };
        });
        Image fade = blank_image(2, 1);
        fade.rgba = {255, 255, 255, 255, 255, 255, 255, last_alpha};
        baked.material.image = encode_png(fade);
        baked.material.alpha = AlphaMode::blend;
        return baked;
    };
    CHECK(changed(ending(40, 1, 0), ending(50, 1.03, 0)).empty());
    CHECK(changed(ending(40, 1, 128), ending(50, 1.03, 128)) == Kinds{ChangeKind::position});
}

TEST_CASE("a change of UVs is not taken for a move", "[review]") {
    for (const int spans : {4, 7}) {
        for (const Vec2& scale_and_shift : {Vec2(2, 0), Vec2(-1, 1), Vec2(1, 0.002)}) {
            Baked edited = make_strip(spans);
            for (Vec2& uv : edited.mesh.uvs) {
                uv.x() = uv.x() * scale_and_shift[0] + scale_and_shift[1];
            }
            CHECK(changed(make_strip(4), edited) == Kinds{ChangeKind::uv});
        }
    }
}

TEST_CASE("while a strip plays, its rows may slide but its texture may not flip", "[review]") {
    const Baked even = lifted_square(40, 1, [](double) { return 0; });
    const auto laid_out = [](const StripSurface& surface) {
        return make_moving_strip(50, 1, [&](double) { return surface; });
    };
    const Baked uneven =
        laid_out([](double u, double v) { return Vec3(u == 0.5 ? 0.51 : u, v, 0); });
    CHECK(changed(even, uneven).empty());
    const Baked flipped = laid_out([](double u, double v) { return Vec3(u, 1 - v, 0); });
    CHECK(changed(even, flipped) == Kinds{ChangeKind::uv});
    const Baked late = laid_out([](double u, double v) { return Vec3(u + 0.001, v, 0); });
    CHECK(changed(even, late) == Kinds{ChangeKind::position});
}

TEST_CASE("colours and birth times are compared across topologies", "[review]") {
    const auto fading = [](int spans, double green, double delay) {
        Baked baked = make_strip(spans);
        for (const Vec2& uv : baked.mesh.uvs) {
            baked.mesh.colors.emplace_back(1, green, 1, smoothstep(uv.x()));
            baked.mesh.births.push_back(uv.x() + delay);
        }
        return baked;
    };
    CHECK(changed(fading(4, 1, 0), fading(9, 1, 0)).empty());
    CHECK(changed(fading(4, 1, 0), fading(9, 0.99, 0)) == Kinds{ChangeKind::color});
    CHECK(changed(fading(4, 1, 0), fading(9, 1, 0.001)) == Kinds{ChangeKind::timing});
}

TEST_CASE("a cut between vertices that both meshes have is found", "[review]") {
    Baked cut = make_strip(9);
    cut.mesh.indices.erase(cut.mesh.indices.begin() + 24, cut.mesh.indices.begin() + 30);
    CHECK(changed(make_strip(9), cut) == Kinds{ChangeKind::position});
    CHECK(changed(make_strip(5), cut) == Kinds{ChangeKind::position});
}

TEST_CASE("a triangle that is drawn twice counts, and the order of triangles does not",
          "[review]") {
    const Baked golden = make_strip(9, quarter_ring);
    const std::vector<std::uint32_t>& indices = golden.mesh.indices;
    for (const std::ptrdiff_t corners : {3, 54}) {
        Baked doubled = golden;
        doubled.mesh.indices.insert(doubled.mesh.indices.end(), indices.begin(),
                                    indices.begin() + corners);
        CHECK(changed(golden, doubled) == Kinds{ChangeKind::missing});
    }
    Baked reordered = golden;
    std::rotate_copy(indices.begin(), indices.begin() + 21, indices.end(),
                     reordered.mesh.indices.begin());
    CHECK(changed(golden, reordered).empty());
}

TEST_CASE("one lap of a path that repeats is told from the others", "[review]") {
    const auto laps = [](int spans_in_lap, double late_lap) {
        constexpr int count = 50;
        Baked baked = make_strip(count * spans_in_lap,
                                 [](double u, double v) { return quarter_ring(4 * count * u, v); });
        for (const Vec2& uv : baked.mesh.uvs) {
            const double birth = uv.x() * count;
            baked.mesh.births.push_back(birth + (std::floor(birth) == late_lap ? 0.02 : 0));
        }
        return baked;
    };
    CHECK(changed(laps(64, -1), laps(80, -1), 0.002).empty());
    CHECK(changed(laps(64, -1), laps(80, 31), 0.002) == Kinds{ChangeKind::timing});
}

TEST_CASE("a mesh turned inside out differs unless both sides are drawn", "[review]") {
    Baked front = make_strip(3);
    Baked back = front;
    std::reverse(back.mesh.indices.begin(), back.mesh.indices.end());
    CHECK(changed(front, back).empty());
    front.material.double_sided = back.material.double_sided = false;
    CHECK(changed(front, back) == Kinds{ChangeKind::normal});
}

TEST_CASE("tiles that share their UVs are matched tile by tile", "[review]") {
    CHECK(changed(tiled_strip(40, 2), tiled_strip(40, 3)).empty());
    const Comparison longer = compare_baked(tiled_strip(40, 2), tiled_strip(41, 3));
    CHECK(std::abs(*longer.worst->distance - 1) < 1e-3);
}

TEST_CASE("each property of a material counts, and so does one step of one texel", "[review]") {
    Image texture = blank_image(8, 8);
    Baked golden = make_strip(1);
    golden.material.image = encode_png(texture);
    texture.rgba[77] = 1;
    std::vector<Baked> edits(7, golden);
    edits[0].material.image = encode_png(texture);
    edits[1].material.image.clear();
    edits[2].material.alpha = AlphaMode::blend;
    edits[3].material.double_sided = false;
    edits[4].material.color.y() = 0.999;
    edits[5].material.repeats = true;
    edits[6].material.lit = true;
    for (const Baked& edited : edits) {
        CHECK(changed(golden, edited).at(0) == ChangeKind::material);
    }
}

TEST_CASE("a clip's length and name count", "[review]") {
    const Baked golden = lifted_square(1, 1, [](double) { return 0; });
    Baked longer = golden;
    longer.animations[0].duration = longer.animations[0].frame_times.back() = 1.001;
    CHECK(changed(golden, longer) == Kinds{ChangeKind::timing});
    Baked renamed = golden;
    renamed.animations[0].name = "went";
    CHECK(changed(golden, renamed) == Kinds{ChangeKind::missing});
    CHECK(changed(golden, make_strip(1)) == Kinds{ChangeKind::missing});
}

TEST_CASE("a GLB and a JSON file of one bake are the same", "[review]") {
    const Baked baked = lifted_square(3, 4, [](double time) { return time * time; });
    CHECK(compare_files(through_glb(baked), through_json(baked), "", {1e-6}).changes.empty());
}

TEST_CASE("an edit of the sections alone is found", "[review]") {
    const auto with_tip = [](double y) {
        const std::vector<Section> sections{{0, {{0, 0, 0}, {0, 1, 0}, Vec3::Zero()}},
                                            {1, {{1, 0, 0}, {1, y, 0}, Vec3::Zero()}}};
        return read_played_file(write_json({make_strip(1), sections, "strip", Json::object()}),
                                "a.json");
    };
    const Comparison result = compare_files(with_tip(1), with_tip(1.001), "", {});
    REQUIRE(kinds_of(result) == Kinds{ChangeKind::position});
    CHECK(result.worst->time == 1);
}

TEST_CASE("options and figures that differ are listed, and do not fail", "[review]") {
    const auto described = [](const char* metadata) {
        return through_glb(make_strip(1), Json::parse(metadata));
    };
    const Comparison result = compare_files(
        described(R"({"options": {"rate": 30}, "clips": [{"clip": "go", "length": 2}]})"),
        described(R"({"options": {}, "clips": [{"clip": "go", "length": 2.5}]})"), "a.glb", {});
    CHECK(comparison_text(result, {.notes = true}) == "note     a.glb: clips.go.length: 2 -> 2.5\n"
                                                      "note     a.glb: options.rate: 30 -> unset\n"
                                                      "The same within 0.1 mm.\n");
    CHECK(comparison_text(result, {}).find("options.rate") == std::string::npos);
    CHECK(comparison_json(result, {}).at("same") == true);
}

TEST_CASE("a lifetime or loop counts where the game plays it, and is a note elsewhere",
          "[review]") {
    const Baked moving = lifted_square(1, 1, [](double) { return 0; });
    const Json golden = Json::parse(R"({"clip": "go", "options": {"lifetime": 0.25}})");
    for (const char* patch : {R"({"options": {"lifetime": [[0, 0.25], [1, 0.5]]}})",
                              R"({"options": {"loop": true}})", R"({"clip": "went"})"}) {
        Json edited = golden;
        edited.merge_patch(Json::parse(patch));
        const auto count = [&](const Baked& baked) {
            return compare_files(through_glb(baked, golden), through_glb(baked, edited), "", {})
                .changes.size();
        };
        CHECK(count(make_strip(1)) == 1);
        CHECK(count(moving) == 0);
    }
}

TEST_CASE("a rope's edge counts by where it runs, in an embedded file too", "[review]") {
    const auto with_edge = [](const char* points) {
        return through_glb(make_strip(1),
                           {{"effects", {{"whip", {{"left_edge", Json::parse(points)}}}}}});
    };
    const PlayedFile golden = with_edge("[[0, 0, 0], [1, 0, 0]]");
    const auto against = [&](const char* points) {
        return compare_files(golden, with_edge(points), "", {});
    };
    CHECK(against("[[0, 0, 0], [0.3, 0, 0], [1, 0, 0]]").changes.empty());
    CHECK(kinds_of(against("null")) == Kinds{ChangeKind::missing});
    const Comparison bent = against("[[0, 0, 0], [0.3, 0.25, 0], [1, 0, 0]]");
    REQUIRE(kinds_of(bent) == Kinds{ChangeKind::position});
    CHECK(bent.changes[0].part == "effects.whip.left_edge");
    CHECK(bent.changes[0].distance == 0.25);
}

TEST_CASE("folders are compared by relative path, and other files are passed over", "[review]") {
    const Scratch scratch;
    const auto put = [&](const std::string& name, double z) {
        std::filesystem::create_directories((scratch.folder / name).parent_path());
        const Baked baked = make_strip(1, [z](double u, double v) { return Vec3(u, v, z); });
        scratch.write(name, write_gltf({baked, {}, "strip", Json::object()}, true));
    };
    for (const char* name : {"a/one.glb", "a/in/two.glb", "a/same.glb", "b/same.glb", "b/new.glb",
                             "b/.cache/old.glb"}) {
        put(name, 0);
    }
    put("b/one.glb", 0.001);
    put("b/in/two.glb", 0.25);
    scratch.write("b/recipe.json", R"({"bakes": []})");
    const Path first = scratch.folder / "a";
    const Path second = scratch.folder / "b";
    const Json report = comparison_json(compare_paths(first, second, {}), {});
    CHECK(report.at("files") == 4);
    CHECK(report.at("worst").at("file") == "in/two.glb");
    CHECK(report.at("worst").at("distance") == 0.25);
    REQUIRE(report.at("changes").size() == 3);
    CHECK(report.at("changes").at(1).at("detail") == "the file is only in B");

    CHECK_ERROR(compare_paths(first, second / "one.glb", {}), "two files or two folders");
    CHECK_ERROR(compare_paths(first, scratch.folder / "c", {}), "no such file");
    scratch.write("b/one.glb", "glTF");
    CHECK_ERROR(compare_paths(first, second, {}), "one.glb: the file ends early");
}

} // namespace trailbake::test
