#include "support/test.h"
#include "trailbake/anim/prepare.h"

namespace trailbake::test {
namespace {

Curve curve_in(std::string_view text, const Quantity& quantity) {
    const Scratch scratch;
    return read_curve_file(scratch.write("curve.txt", text), quantity);
}

} // namespace

TEST_CASE("a weight file gives the same curve in each of its forms", "[anim]") {
    const Scratch scratch;
    for (const auto& [name, text] : {
             std::pair{"w.csv", "0.5,0\n1.5,0.25\n"},
             {"w.CSV", "Weight;Frame;Time (ms)\n0;15;500\n25%;45;1500\n"},
             {"w.txt", "Zeit\tAnteil\n0,5\t0\n1,5\t0,25\n"},
             {"w.json", "[[0.5, 0], [1.5, 0.25]]"},
             {"w.JSON", R"({"keys": [{"time": 0.5, "weight": 0}, {"value": 0.25, "time": 1.5}]})"},
         }) {
        const Curve curve = read_curve_file(scratch.write(name, text), weight_quantity);
        CHECK(curve.keys == std::vector{0.5, 1.5});
        CHECK(curve.values == std::vector{0.0, 0.25});
    }
    CHECK(curve_in(R"({"ease": "step", "keys": [[0, 1]]})", weight_quantity).easing ==
          Easing::step);
    CHECK(curve_in("time,speed (km/h)\n1,36\n", speed_quantity).values == std::vector{10.0});
}

TEST_CASE("an error in a curve file points at the key", "[anim]") {
    CHECK_ERROR(curve_in("t,w\n0,0\n1,1.5\n", weight_quantity), "line 3: the weight 1.5");
    CHECK_ERROR(curve_in("1,0\n1,1\n", weight_quantity), "line 2: the time 1 follows 1");
    CHECK_ERROR(curve_in("frame,weight\n1,0\n", weight_quantity), "'time', in seconds");
    CHECK_ERROR(curve_in("time,speed\n1,0\n", weight_quantity), "A key has time, weight");
    CHECK_ERROR(curve_in("time,speed (knots)\n1,0\n", speed_quantity), "in m/s");
    CHECK_ERROR(curve_in("0,5,1\n", weight_quantity), "line 1: there are 3 cells");
    CHECK_ERROR(curve_in("[[1, 0], [0, 1]]", weight_quantity), "key 2: the time 0");
    CHECK_ERROR(curve_in("[[1, -1]]", weight_quantity), "key 1: the weight -1");
    CHECK_ERROR(curve_in("[1, 0]", weight_quantity), "key 1: its weight is missing");
    CHECK_ERROR(curve_in(R"({"key": []})", weight_quantity), "not a field");
    CHECK_ERROR(curve_in("[]", weight_quantity), "no list of keys");
}

} // namespace trailbake::test
