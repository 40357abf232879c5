#include "import/fbx_text.h"
#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/import.h"

#include <zlib.h>

#include <bit>

namespace trailbake::test {
namespace {

/// Writes binary FBX in each of its variants.
struct BinaryFbx {
    std::uint32_t version = 7400;
    bool big_endian = false;
    bool deflate = true;
    std::uint32_t key_count = 2; ///< What the arrays of keys claim to hold.
    Bytes bytes;

    template <class Number>
    Bytes raw(Number number) const {
        const auto letters = std::bit_cast<std::array<char, sizeof number>>(number);
        return big_endian ? Bytes(letters.rbegin(), letters.rend())
                          : Bytes(letters.begin(), letters.end());
    }
    Bytes size(std::size_t number) const {
        return version < 7500 ? raw(static_cast<std::uint32_t>(number))
                              : raw(std::uint64_t{number});
    }
    Bytes id(std::int64_t number) const { return "L" + raw(number); }
    Bytes text(const std::string& value) const {
        return "S" + raw(static_cast<std::uint32_t>(value.size())) + value;
    }
    template <class Number>
    Bytes array(char tag, std::uint32_t count, const std::vector<Number>& numbers) const {
        Bytes data;
        for (const Number number : numbers) {
            data += raw(number);
        }
        if (deflate) {
            std::array<Bytef, 256> packed{};
            uLongf length = packed.size();
            ::compress(packed.data(), &length, reinterpret_cast<const Bytef*>(data.data()),
                       static_cast<uLong>(data.size()));
            data.assign(reinterpret_cast<const char*>(packed.data()), length);
        }
        return tag + raw(count) + raw(std::uint32_t{deflate}) +
               raw(static_cast<std::uint32_t>(data.size())) + data;
    }
    void end_list() { bytes += size(0) + size(0) + size(0) + '\0'; }
    void record(const std::string& name, const Bytes& values,
                const std::function<void()>& children = {}) {
        const std::size_t start = bytes.size();
        bytes += size(0) + size(1) + size(values.size()) + static_cast<char>(name.size()) + name +
                 values;
        if (children) {
            children();
            end_list();
        }
        bytes.replace(start, size(0).size(), size(bytes.size()));
    }

    /// The hand moves from 0 to 4 m along X in one second, with flat tangents.
    Bytes slide() {
        bytes =
            Bytes("Kaydara FBX Binary  \0\x1A", 22) + static_cast<char>(big_endian) + raw(version);
        record("Objects", "", [&] {
            record("Model", id(1) + text(Bytes("h\xE4nd\0\1Model", 11)));
            record("AnimationStack", id(2) + text("a"));
            record("AnimationLayer", id(3));
            record("AnimationCurveNode", id(4));
            record("AnimationCurve", id(5), [&] {
                record("KeyTime", array<std::int64_t>('l', key_count, {0, 46'186'158'000}));
                record("KeyValueFloat", array<float>('f', key_count, {0, 400}));
                record("KeyAttrFlags", array<std::uint32_t>('i', 1, {key_user}));
                record("KeyAttrDataFloat", array<float>('f', 4, {0, 0, 0, 0}));
                record("KeyAttrRefCount", array<std::int32_t>('i', 1, {2}));
            });
            record("Geometry", id(6), [&] { bytes += "not records at all"; });
        });
        record("Connections", "", [&] {
            record("C", text("OO") + id(3) + id(2));
            record("C", text("OO") + id(4) + id(3));
            record("C", text("OP") + id(4) + id(1) + text("Lcl Translation"));
            record("C", text("OP") + id(5) + id(4) + text("d|X"));
        });
        end_list();
        return bytes;
    }
};

std::string repeated_text(std::string_view piece, int count) {
    std::string text;
    for (int index = 0; index < count; ++index) {
        text += piece;
    }
    return text;
}

} // namespace

TEST_CASE("Binary FBX is read in both widths and byte orders, deflated or not", "[import]") {
    for (const std::uint32_t version : {7400U, 7500U}) {
        for (const bool big_endian : {false, true}) {
            for (const bool deflate : {false, true}) {
                CAPTURE(version, big_endian, deflate);
                BinaryFbx file{version, big_endian, deflate};
                const Scene scene = read_fbx_scene(file.slide(), "a.fbx");
                CHECK(world_at(scene, "händ", 0.25).translation().x() == 0.625);
            }
        }
    }
}

TEST_CASE("FBX cut short anywhere is refused", "[import]") {
    FbxText ascii;
    ascii.animate(ascii.model("hand"), "Lcl Translation", "X", {{0, 0}, {1, 1}});
    for (const Bytes& whole : {BinaryFbx().slide(), ascii.text()}) {
        std::size_t accepted = 0;
        for (std::size_t size = 0; size + 1 < whole.size(); ++size) {
            accepted +=
                error_of([&] { read_fbx_scene(whole.substr(0, size), ""); }).empty() ? 1 : 0;
        }
        CHECK(accepted == 0);
    }
}

TEST_CASE("Damaged, old or oversized FBX is an error that names the cause", "[import]") {
    const auto binary = [](BinaryFbx file) { return read_fbx_scene(file.slide(), "a.fbx"); };
    CHECK_ERROR(binary({6100}), "export it again as FBX 2011");
    CHECK_ERROR(FbxText{6100}.read(), "FBX 6.1");
    CHECK_ERROR(binary({.key_count = 3}), "compressed array KeyTime is damaged");
    CHECK_ERROR(binary({.deflate = false, .key_count = 1}), "does not hold the 1 numbers");
    CHECK_ERROR(binary({.key_count = 4'000'000'000}), "past the limit of 256 MiB");
    CHECK_ERROR(FbxText{.objects = repeated_text("a: {", 300)}.read(), "limit of 256 levels");
    CHECK_ERROR(FbxText{.objects = repeated_text("Model: ", 100'001)}.read(), "limit of 100000");

    FbxText file;
    const int hand = file.model("hand");
    SECTION("a cycle") {
        file.connect(hand, file.model("finger", "", hand));
        CHECK_ERROR(file.read(), "cycle");
    }
    SECTION("a value that is no number") {
        file.model("finger", fbx_property("Lcl Scaling", "1,1.#QNAN,1"));
        CHECK_ERROR(file.read(), "finger: 'Lcl Scaling'");
    }
    SECTION("bad keys, which matter only to their own node") {
        file.animate(file.model("finger"), "Lcl Rotation", "X", {{1, 0}, {0, 1}});
        CHECK(near(world_at(file.read(), "hand", 0), Affine::Identity()));
        CHECK_ERROR(world_at(file.read(), "finger", 0), "rising order");
    }
    SECTION("endless repeats of an instant") {
        file.curve(file.curve_node(hand, "Lcl Rotation", ""), "X", {{0, 0}, {1e-9, 1}},
                   "Post-Extrapolation: { Type: R Repetition: -1 }\n");
        CHECK_ERROR(world_at(file.read(), "hand", 0), "past the limit");
    }
}

TEST_CASE("An empty, half-copied or mislabelled file is named with the cause", "[import]") {
    const Scratch scratch;
    const auto open = [&](std::string_view name, std::string_view content) {
        return load_scene({scratch.write(name, content)});
    };
    const Bytes fbx = read_file(testdata("hero.fbx"));
    const Bytes glb = read_file(testdata("hero.glb"));
    CHECK_ERROR(open("a.fbx", ""), "a.fbx: the file is empty");
    CHECK_ERROR(open("a.fbx", fbx.substr(0, fbx.size() / 2)), "a.fbx: the file is cut short");
    CHECK_ERROR(open("a.glb", glb.substr(0, glb.size() / 2)), "a.glb: the file ends early");
    CHECK_ERROR(open("a.glb", fbx), "a.glb: the content is FBX");
    CHECK_ERROR(open("a.fbx", glb), "a.fbx: the content is glTF");
    CHECK_ERROR(open("a.fbx", "version https://git-lfs.github.com/spec/v1\n"), "Git LFS pointer");
    CHECK_ERROR(open("a.fbx", "<!DOCTYPE html><html>"), "web page");
    CHECK_ERROR(open("a.glb", "PK\3\4"), "ZIP");
    CHECK_ERROR(open("a.bvh", Bytes(99, '\0')), "zeros");
    CHECK_ERROR(open("a.dae", "hello"), "not Collada");
    CHECK_ERROR(open("a.usd", "#usda 1.0"), "does not read '.usd'");
    CHECK_ERROR(open("a.gltf", "{\"a\":" + repeated_text("[", 300)), "256 levels");
    CHECK_ERROR(open("a.dae", repeated_text("<COLLADA>", 300) + repeated_text("</COLLADA>", 300)),
                "256 levels");
    CHECK_ERROR(
        open("a.bvh", "HIERARCHY ROOT" + repeated_text(" a { OFFSET 0 0 0 CHANNELS 0 JOINT", 300)),
        "256 levels");
    CHECK(find_node(open("Ünï 剣/my hero.FBX", fbx).rig, "weapon.r") > 0);
}

} // namespace trailbake::test
