#include "support/test.h"
#include "trailbake/core/table.h"

namespace trailbake::test {
namespace {

std::vector<std::vector<double>> table_values(std::string_view text) {
    std::vector<std::vector<double>> values;
    for (const NumberRow& row : read_number_table(text).rows) {
        values.push_back(row.values);
    }
    return values;
}

} // namespace

TEST_CASE("a table reads the same however a spreadsheet saved it", "[core]") {
    const std::vector<std::vector<double>> expected{{0, 0.5}, {-1.25, 1}};
    for (const char* text : {
             "0,0.5\n-1.25,1",
             "Time,Weight\r\n0,0.5\r\n-1.25,1\r\n",
             "\xEF\xBB\xBFtime;weight\r0;0,5\r-1,25;1\r",
             "time\tweight\n0\t0,5\n-1,25\t1\n",
             "sep=;\ntime;weight\n0;0.5\n-1.25;1\n",
             "\"time\",\"weight\"\n\"0\",\"0,5\"\n\"-1,25\",\"1\"\n",
             "Walk to run, take 2\nfps,30\n\n,time,,weight,\n,0,,0.5,\n,,,,\n,-1.25,,1,\n",
             "A title\n0, 0.5\n-1.25, 1\n",
             "# it's \"one\n0,0.5 # start\n// two\n-1.25,1\n",
             "note,time,weight\n\"a, \"\"b\"\"\nc\",0,0.5\n,-1.25,1\n",
             "  0   50%\n\u22121.25 1e0 \n",
         }) {
        INFO(text);
        CHECK(table_values(text) == expected);
    }
}

TEST_CASE("a table gives the names of its number columns and the lines of its rows", "[core]") {
    const NumberTable table = read_number_table("Title\n\nX,Label,Y\n1,\"a\nb\",2\n\n3,c,4\n");
    CHECK(table.names == std::vector<std::string>{"x", "y"});
    CHECK(table.rows[0].line == 4);
    CHECK(table.rows[1].line == 7);
    CHECK(read_number_table("1,2\n").names.empty());
    CHECK(read_number_table("# t,x\n1,2\n").names == std::vector<std::string>{"t", "x"});
    CHECK(read_number_table("#,x\n1,2\n").names == std::vector<std::string>{"#", "x"});
}

TEST_CASE("a table never drops or guesses at a row", "[core]") {
    CHECK_ERROR(read_number_table("0,oops\n1,2\n"), "line 1: 'oops' in column 2");
    CHECK_ERROR(read_number_table("x,y\n1,\n1,2\n"), "line 2: column 2 is empty");
    CHECK_ERROR(read_number_table("x,y\n1,2\n#N/A,2\n"), "line 3: '#N/A'");
    CHECK_ERROR(read_number_table("x,y,z\n1,2,3m\n1,2,4m\n"), "line 2: '3m'");
    CHECK_ERROR(read_number_table("x,y\n1,2\n3,4\nsum,6\n"), "line 4: 'sum'");
    CHECK_ERROR(read_number_table("x,y\ncm,cm\n1,2\n"), "both be the header");
    CHECK_ERROR(read_number_table("x,y\n0,5,1,5\n"), "line 2: there are more cells");
    CHECK_ERROR(read_number_table("1,234\t5\n"), "decimals or thousands");
    CHECK_ERROR(read_number_table("1.234;0,5\n"), "different decimal marks");
    CHECK_ERROR(read_number_table("1,2\n\"3,4\n"), "line 2: a quote");
    CHECK_ERROR(read_number_table("\xFF\xFEx"), "UTF-16");
    CHECK_ERROR(read_number_table("x,y\n"), "two numbers");
}

} // namespace trailbake::test
