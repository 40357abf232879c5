#include "support/rigs.h"
#include "support/test.h"
#include "trailbake/anim/names.h"
#include "trailbake/import/blade.h"
#include "trailbake/import/import.h"

namespace trailbake::test {
namespace {

void check_blade(const Scene& scene, std::string_view mesh, std::string_view bone, const Vec3& base,
                 const Vec3& tip, double base_tolerance = 0.005) {
    const FoundBlade blade = find_blade(scene, mesh);
    INFO(mesh << ": " << blade.base.transpose() << " to " << blade.tip.transpose());
    CHECK(blade.bone == find_node(scene.rig, bone));
    CHECK(distance(blade.base, base) < base_tolerance);
    CHECK(distance(blade.tip, tip) < 0.002);
}

} // namespace

TEST_CASE("The hero's blade runs from its guard to its point", "[import]") {
    for (const char* name : {"hero.glb"}) {
        const Scene scene = load_scene({testdata(name)});
        check_blade(scene, "Sword", "weapon.r", {0, 0.15, 0}, {0, 1.1, 0});
        CHECK_ERROR(find_blade(scene, "Body"), "not a rigid weapon");
        CHECK_ERROR(find_blade(scene, "foot.l"), "'Sword'");
    }
}

TEST_CASE("The knight's blades run from their guards to their points", "[.][assets]") {
    const Scene scene = load_scene({asset("knight.glb")});
    check_blade(scene, "1H_Sword", "handslot.r", {0, 0.29, 0}, {0, 1.443, 0}, 0.025);
    check_blade(scene, "2H_Sword", "handslot.r", {0, 0.48, 0}, {0, 1.998, 0}, 0.025);
    check_blade(scene, "1H_Sword_Offhand", "handslot.l", {0, 0.274, 0}, {0, 1.427, 0}, 0.025);
}

} // namespace trailbake::test
