#include "support/test.h"

namespace trailbake::test {

TEST_CASE("slerp turns at a constant rate over small and large arcs alike", "[core]") {
    const Vec3 axis = Vec3(1, -2, 3).normalized();
    const Quat start(Eigen::AngleAxisd(0.7, Vec3::UnitY()));
    for (const double angle : {0.0, 1e-9, 0.01, 0.28, 0.29, 3.1}) {
        const Quat found = slerp(start, start * Eigen::AngleAxisd(angle, axis), 0.3);
        const Quat expected = start * Eigen::AngleAxisd(angle * 0.3, axis);
        CHECK((found.coeffs() - expected.coeffs()).norm() < 1e-14);
    }
}

} // namespace trailbake::test
