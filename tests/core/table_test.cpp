#include "support/test.h"
#include "trailbake/core/table.h"
#include "trailbake/core/text.h"

namespace trailbake::test {
namespace {

using Rows = std::vector<std::vector<double>>;

/// Of a table of two numbers, `time` and `x`.
Rows table_values(const std::string& text) {
    const TableLayout layout{"key", {{{"time", "t"}, Measure::time}, {{"x"}, Measure::length}}};
    Rows rows;
    read_table(to_utf8(text), layout, [&](std::span<const Cell> cells) {
        rows.push_back({*cells[0].number, *cells[1].number});
    });
    return rows;
}

} // namespace

TEST_CASE("a table reads the same however a spreadsheet saved it", "[core]") {
    using namespace std::string_literals;
    const Rows expected{{0, 0.5}, {-1.25, 1}};
    for (const std::string& text : std::vector<std::string>{
             "0,0.5\n-1.25,1",
             "Time,X\r\n0,0.5\r\n-1.25,1\r\n",
             "\xEF\xBB\xBFtime;x\r0;0,5\r-1,25;1\r",
             "time\tx\n0\t0,5\n-1,25\t1\n",
             "sep=;\ntime;x\n0;0.5\n-1.25;1\n",
             "\"time\",\"x\"\n\"0\",\"0,5\"\n\"-1,25\",\"1\"\n",
             "Walk to run, take 2\nfps,30\n\n,time,,x,\n,0,,0.5,\n,,,,\n,-1.25,,1,\n",
             "A title, with a comma\n0;0,5\n-1,25;1\n",
             "A title\n0, 0.5\n-1.25, 1\n",
             "# it's \"one\n0,0.5 # start\n// two\n-1.25,1\n",
             "note,time,x\n\"a, \"\"b\"\"\nc\",0,0.5\n,-1.25,1\n",
             "  0   50cm\n\u22121.25 1e0 \n",
             "# x,t\n0.5,0\n1,-1.25\n",
             "#,Zeit,Ort\n1,0,0.5\n2,-1.25,1\n",
             "\xFF\xFE"
             "0\0\t\0.\0005\0\n\0-\0001\0.\0002\0005\0\t\0001\0"s,
             R"([[0, 0.5], {"X": "1", "time": -1.25}])",
             R"({"keys": ["0, 0.5", "-1.25, 1"]})",
         }) {
        INFO(text);
        CHECK(table_values(text) == expected);
    }
}

TEST_CASE("a unit in a title or a cell is converted, or refused", "[core]") {
    for (const char* text : {"time (min),x (ft)\n0.5,10\n", "TimeMs,x_in\n30000,120\n",
                             "time in ms,x [mm]\n30000,3048\n", "time/s,x/cm\n30,304.8\n",
                             "time (ms),x (km)\n30 s,10ft\n"}) {
        INFO(text);
        const std::vector<double> row = table_values(text).at(0);
        CHECK(std::abs(row[0] - 30) + std::abs(row[1] - 3.048) < 1e-12);
    }
    for (const char* title : {"x (px)", "x px", "x (s)", "x (furlongs)", "x (\u00B5m)"}) {
        CHECK_ERROR(table_values(fmt::format("time,{}\n0,1\n", title)), "unknown unit");
    }
}

TEST_CASE("a table never drops or guesses at a row", "[core]") {
    CHECK_ERROR(table_values("0,oops\n1,2\n"), "line 1: 'oops' is not a number");
    CHECK_ERROR(table_values("t,x\n1,\n1,2\n"), "line 2: its x is missing");
    CHECK_ERROR(table_values("t,x\n1,2\n#N/A,2\n"), "line 3: '#N/A'");
    CHECK_ERROR(table_values("t,x\n1,3s\n"), "line 2: '3s'");
    CHECK_ERROR(table_values("Title\n\nt,label,x\n1,\"a\nb\",2\n\nsum,c,6\n"), "line 7: 'sum'");
    CHECK_ERROR(table_values("t,x\ns,cm\n1,2\n"), "line 2: 's'");
    CHECK_ERROR(table_values("t,x\n0,5,1,5\n"), "line 2: there are more cells");
    CHECK_ERROR(table_values("1,2\nt,x\n3,4\n"), "the header is below it");
    CHECK_ERROR(table_values("t,x left,x right\n1,2,3\n"), "could both be the x");
    CHECK_ERROR(table_values("1,234\t5\n"), "decimals or thousands");
    CHECK_ERROR(table_values("1.234;0,5\n"), "decimals or thousands");
    CHECK_ERROR(table_values("1,2\n\"3,4\n"), "line 2: a quote");
    CHECK_ERROR(table_values("t,x\n"), "no rows");
    CHECK_ERROR(table_values("[\n[0, 1],\n[1, \"far\"]]"), "line 3: key 2: 'far'");
}

TEST_CASE("text keeps its letters in any usual encoding", "[core]") {
    for (const std::string name : {"\u00C9p\u00E9e", "Se\u00F1al.hand", "M\u00FCller", "\u5DE6",
                                   "the end of the station and the d\u00E9but"}) {
        CHECK(to_utf8(name) == name);
    }
    CHECK(to_utf8("\xC9p\xE9"
                  "e") == "\u00C9p\u00E9e");
    CHECK(to_utf8("Se\xF1"
                  "al.hand") == "Se\u00F1al.hand");
    CHECK(to_utf8("clip,name,time\nSlash,It\x92s 5\x80,0.3") ==
          "clip,name,time\nSlash,It\u2019s 5\u20AC,0.3");
}

} // namespace trailbake::test
