#include "support/test.h"
#include "trailbake/skin/keying.h"

namespace trailbake::test {
namespace {

std::vector<Transform> keys_of(const std::function<Transform(double frame)>& at) {
    std::vector<Transform> keys;
    keys.reserve(12);
    for (int frame = 0; frame < 12; ++frame) {
        keys.push_back(at(frame));
    }
    return keys;
}

/// Steady motion on a circle of 2 m, with a steady turn about an axis that swings round.
Transform circling(double frame) {
    const Quat swing(Eigen::AngleAxisd(0.15 * frame, Vec3::UnitY()));
    return {swing * Vec3(2, 0, 0), swing * Quat(Eigen::AngleAxisd(0.4 * frame, Vec3::UnitX()))};
}

} // namespace

TEST_CASE("Steps that bend at a steady speed are made to differ by over 1%", "[skin]") {
    const std::vector<Transform> even = keys_of(circling);
    std::vector<Transform> keys = even;
    make_steps_uneven(keys);
    for (std::size_t index = 1; index + 2 < keys.size(); ++index) {
        const Transform& before = keys[index - 1];
        const Transform& key = keys[index];
        const Transform& after = keys[index + 1];
        const auto share = [](double one, double other) {
            return std::min(one, other) / std::max(one, other);
        };
        CHECK(share(distance(before.translation, key.translation),
                    distance(key.translation, after.translation)) < 0.99);
        CHECK(share(before.rotation.angularDistance(key.rotation),
                    key.rotation.angularDistance(after.rotation)) < 0.99);
        CHECK(std::abs(key.translation.norm() - 2) < 1e-3);
        CHECK(key.rotation.angularDistance(even[index].rotation) < 0.015);
    }
    CHECK(keys.back().translation == even.back().translation);
}

TEST_CASE("A peak of one key gets unequal sides, and a straight run is left alone", "[skin]") {
    const std::vector<Transform> even = keys_of([](double frame) {
        return Transform{.translation = Vec3(frame, 0, 0),
                         .scale = Vec3::Constant(frame == 5 ? 1 : 0)};
    });
    std::vector<Transform> keys = even;
    make_steps_uneven(keys);
    const auto speed = [&](std::size_t from) {
        return 30 * distance(keys[from].scale, keys[from + 1].scale);
    };
    CHECK(std::abs(speed(4) - speed(5)) > 0.002);
    for (std::size_t index = 0; index < keys.size(); ++index) {
        CHECK(keys[index].translation == even[index].translation);
        CHECK(distance(keys[index].scale, even[index].scale) < 1.1e-4);
    }
}

} // namespace trailbake::test
