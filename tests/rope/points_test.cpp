#include "ropes.h"

#include "trailbake/rope/line/points.h"

using namespace trailbake;
using namespace trailbake::test;

namespace {

PointFrames points_in(std::string_view name, std::string_view content) {
    const Scratch scratch;
    return read_points_file(scratch.write(name, content));
}

} // namespace

TEST_CASE("every layout of the same points reads the same", "[rope]") {
    const std::vector<Vec3> expected{{0, 0, 0}, {1.5, -2, 0}, {3, 1, 0}};
    for (const char* text : {"0,0 1.5,-2 3,1", "0, 0; 150cm, -2; 3, 1", "(0,0) (1.5,-2) (3,1)",
                             "(0,0), (1.5,-2), (3,1)", "[[0,0],[1.5,-2],[3,1]]"}) {
        CHECK(read_inline_points(text).frames[0] == expected);
    }
    for (const char* text : {"[[0,0],[1.5,-2],[3,1]]", R"({"points": [[0,0],[1.5,-2],[3,1]]})",
                             R"([{"X":0,"Y":0},{"y":-2,"x":"1.5"},{"x":3,"y":1,"name":"end"}])"}) {
        CHECK(points_in("a.JSON", text).frames[0] == expected);
    }
    for (const char* text :
         {"0,0\n1.5,-2\n3,1", "\xEF\xBB\xBFTrack\r\nX;Y\r\n0;0\r\n\r\n1,5;-2\r\n3;1\r\n",
          "id,y,x\n1,0,0\n2,-2,1.5\n3,1,3\n", "Pos X (cm),Pos Y (cm)\n0,0\n150,-200\n300,100\n",
          ",east,north\n0,0,0\n1,1.5,-2\n2,3,1\n"}) {
        INFO(text);
        const PointFrames points = points_in("a.csv", text);
        CHECK(points.frames[0] == expected);
        CHECK(points.flat);
    }
    CHECK(points_in("plan.csv", "x,z\n1,2\n3,4\n").frames[0][0] == Vec3(1, 0, 2));
}

TEST_CASE("bad points are named with their place", "[rope]") {
    CHECK_ERROR(read_inline_points("0,0 1,0,0"),
                "point 2: this point has xyz and the first has xy");
    CHECK_ERROR(read_inline_points("0,0,1,0"), "Put a space between points");
    CHECK_ERROR(read_inline_points("0,0 1e30,0"), "past the limit");
    CHECK_ERROR(read_points_file("missing.csv"), "missing.csv");
    CHECK_ERROR(points_in("a.json", "[[0,0],[1,null]]"), "a.json: point 2: this is not a point");
    CHECK_ERROR(points_in("a.json", "[0,0,1,0]"), "point 1: this is not a point");
    CHECK_ERROR(points_in("a.json", R"({"path": []})"), "no list of points");
    CHECK_ERROR(points_in("a.csv", "1,2,3,4\n5,6,7,8\n"), "name those in a header");
    CHECK_ERROR(
        points_in("a.json", R"([{"time":0,"points":[[0,0],[1,0]]},{"time":1,"points":[[0,0]]}])"),
        "frame 2: it has 1 points");
    CHECK_ERROR(points_in("a.json", R"([{"time":1,"points":[[0,0]]},{"time":1,"points":[[0,0]]}])"),
                "not after 1");
}

TEST_CASE("timed frames play in both forms, even from a length of nothing", "[rope]") {
    const Scratch scratch;
    RopeJob job = rope_through(to_text(scratch.write("beam.json", R"({"frames": [
        {"time": 0, "points": [[0,0],[0,0],[0,0]]},
        {"time": 1, "points": [[0,0],[1,0],[2,0]]},
        {"time": 2, "points": [[0,0],[1,1],[2,0]]}]})")),
                               0.1);
    for (const Playback form : {Playback::skinned, Playback::morph}) {
        job.playback.form = form;
        const Rope rope = job.bake();
        CHECK(rope.baked.animations.at(0).name == "beam");
        CHECK(distance(played_centres(rope, 0.5).back(), Vec3(1, 0, 0)) < 1e-3);
        CHECK(distance_to_line(Vec3(1, 0.5, 0), played_centres(rope, 1.5)) < 2e-3);
    }
}
