#include "support/test.h"
#include "trailbake/core/json.h"
#include "trailbake/core/text.h"
#include "trailbake/core/time.h"

#include <nlohmann/json.hpp>

#include <random>

namespace trailbake::test {

TEST_CASE("A number is printed as the shortest text of its float", "[core]") {
    CHECK(format_number(0.1) == "0.1");
    CHECK(format_number(-0.0) == "0");
    CHECK(format_number(6e-17) == "0");
    CHECK_ERROR(format_number(std::nan("")), "nan");
    std::mt19937 random(1);
    for (int trial = 0; trial < 1000; ++trial) {
        const float number =
            std::ldexp(static_cast<float>(random()), -static_cast<int>(random() % 50));
        REQUIRE(static_cast<float>(to_number(format_number(number)).value()) == number);
    }
}

TEST_CASE("Text is a number only if all of it is one finite number", "[core]") {
    CHECK(to_number(" +1.5e2 ") == 150.0);
    for (const char* text : {"", "nan", "inf", "1,5", "1x", "1e999", "+-1"}) {
        CHECK(!to_number(text));
    }
}

TEST_CASE("Globs match runs and single characters", "[core]") {
    CHECK(matches_glob("*Melee*", "1H_Melee_Chop"));
    CHECK(matches_glob("a*b*c", "abbbcbc"));
    CHECK(matches_glob("?p?e", "\xC3\xA9p\xC3\xA9"
                               "e"));
    CHECK(!matches_glob("a*b", "abc"));
    CHECK(!matches_glob("?", ""));
}

TEST_CASE("base64 matches the vectors of RFC 4648", "[core]") {
    CHECK(to_base64("f") == "Zg==");
    CHECK(to_base64("fooba") == "Zm9vYmE=");
    CHECK(to_base64("foobar") == "Zm9vYmFy");
}

TEST_CASE("JSON is printed one record to a line, in the order given", "[core]") {
    const Json value = Json::parse(R"({"z": [1, 0.5], "rows": [{"b": [2], "a": "x"}, {"b": []}]})");
    CHECK(format_json(value) == "{\n  \"z\": [1, 0.5],\n  \"rows\": [\n"
                                "    {\"b\": [2], \"a\": \"x\"},\n    {\"b\": []}\n  ]\n}\n");
}

TEST_CASE("A user's JSON may have comments and a byte order mark, but no key twice", "[core]") {
    CHECK(parse_json("\xEF\xBB\xBF{ // why\r\n \"a\": {\"a\": 1} /* end */ }")["a"]["a"] == 1);
    CHECK_ERROR(parse_json(R"({"x": {"k": 1}, "y": [{"a": 1, "a": 2}]})"), "\"a\" appears twice");
    CHECK_ERROR(parse_json("{\n\"a\": 1,\n}"), "line 3");
    CHECK_ERROR(parse_json(std::string(100000, '[')), "nests deeper");
}

TEST_CASE("A name that several things have is suggested once", "[core]") {
    const std::vector<std::string> names{"Sword", "Hat", "Sword", "Sword"};
    CHECK(nearest_names("sord", names, 2) == "'Sword', 'Hat'");
}

TEST_CASE("A time grid has both ends, and no sliver beside either", "[core]") {
    CHECK(time_grid({0.1, 0.55}, 4) == std::vector{0.1, 0.25, 0.5, 0.55});
    CHECK(time_grid({0, static_cast<double>(0.1F)}, 30).size() == 4);
    CHECK(time_grid({0, 0}, 30).size() == 1);
    CHECK_ERROR(time_grid({0, 1000}, 1e5), "limit");
}

} // namespace trailbake::test
