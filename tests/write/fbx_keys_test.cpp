#include "support/test.h"
#include "trailbake/write/fbx/effect.h"

#include <random>

namespace trailbake::test {
namespace {

/// Checks that the reader's formula gives each pose back from the keys. Returns the largest step of
/// any angle from one key to the next.
double check_node_keys(fbx::NodeProperties node, const std::vector<Transform>& poses) {
    const fbx::NodeKeys keys = fbx::to_node_keys(node, poses);
    double step = 0;
    for (std::size_t key = 0; key < poses.size(); ++key) {
        for (std::size_t part = 0; part < keys.size(); ++part) {
            node.parts[fbx::keyed_components[part]] = keys[part][key];
        }
        const Affine played = to_matrix(fbx::local_transform(node));
        CHECK((played.matrix() - to_matrix(poses[key]).matrix()).norm() < 1e-5);
        if (key > 0) {
            const auto& angles = keys[1];
            step = worse_of(step, (angles[key] - angles[key - 1]).cwiseAbs().maxCoeff());
        }
    }
    return step;
}

} // namespace

TEST_CASE("FBX keys give a node its pose whatever its pivots and order", "[write]") {
    std::mt19937 random(14);
    const auto any = [&](double size) {
        Vec3 vector;
        for (double& number : vector) {
            number = size * random_signed(random);
        }
        return vector;
    };
    for (int round = 0; round < 24; ++round) {
        fbx::NodeProperties node{.rotation_active = round % 4 != 3};
        std::ranges::generate(node.parts, [&] { return any(90); });
        node.parts[fbx::rotation_order] = Vec3(round % 6, 0, 0);
        std::vector<Transform> poses(8);
        std::ranges::generate(poses, [&] {
            return Transform{any(5), fbx::from_euler(any(180)), any(2)};
        });
        CHECK(check_node_keys(node, poses) <= 180);
    }
}

TEST_CASE("FBX angles run on through whole turns and through gimbal lock", "[write]") {
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<Transform> poses;
        for (int degrees = 0; degrees <= 800; degrees += 10) {
            Vec3 angles(25, 0, -40);
            angles[axis] += degrees;
            poses.push_back({.rotation = fbx::from_euler(angles)});
        }
        CHECK(std::abs(check_node_keys(fbx::read_placement(), poses) - 10) < 1e-6);
    }
}

} // namespace trailbake::test
