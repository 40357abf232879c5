#include "support/trails.h"
#include "trailbake/trail/uneven_keys.h"

namespace trailbake::test {
namespace {

JointKeys keys_of(const std::function<Transform(double frame)>& at) {
    JointKeys keys;
    for (int frame = 0; frame < 12; ++frame) {
        keys.push_back({frame / 30.0, at(frame)});
    }
    return keys;
}

/// Steady motion on a circle of 2 m, with a steady turn about an axis that swings round.
Transform circling(double frame) {
    const Quat swing(Eigen::AngleAxisd(0.15 * frame, Vec3::UnitY()));
    return {swing * Vec3(2, 0, 0), swing * Quat(Eigen::AngleAxisd(0.4 * frame, Vec3::UnitX()))};
}

} // namespace

TEST_CASE("Steps that bend at a steady speed are made to differ by over 1%", "[trail]") {
    const JointKeys even = keys_of(circling);
    const JointKeys keys = with_uneven_steps(even, Nudge::of_a_step);
    for (std::size_t index = 1; index + 2 < keys.size(); ++index) {
        const Transform& before = keys[index - 1].value;
        const Transform& key = keys[index].value;
        const Transform& after = keys[index + 1].value;
        const auto share = [](double one, double other) {
            return std::min(one, other) / std::max(one, other);
        };
        CHECK(share(distance(before.translation, key.translation),
                    distance(key.translation, after.translation)) < 0.99);
        CHECK(share(before.rotation.angularDistance(key.rotation),
                    key.rotation.angularDistance(after.rotation)) < 0.99);
        CHECK(std::abs(key.translation.norm() - 2) < 1e-3);
        CHECK(key.rotation.angularDistance(even[index].value.rotation) < 0.015);
    }
    CHECK(keys.back().value.translation == even.back().value.translation);
}

TEST_CASE("A slight nudge saves a peak of one key, and a straight run is left alone", "[trail]") {
    const JointKeys even = keys_of([](double frame) {
        return Transform{.translation = Vec3(frame, 0, 0),
                         .scale = Vec3::Constant(frame == 5 ? 1 : 0)};
    });
    const JointKeys keys = with_uneven_steps(even, Nudge::slight);
    const auto speed = [&](std::size_t from) {
        return 30 * distance(keys[from].value.scale, keys[from + 1].value.scale);
    };
    CHECK(std::abs(speed(4) - speed(5)) > 0.002);
    for (std::size_t index = 0; index < keys.size(); ++index) {
        CHECK(keys[index].value.translation == even[index].value.translation);
        CHECK(distance(keys[index].value.scale, even[index].value.scale) < 1.1e-4);
    }
}

} // namespace trailbake::test
