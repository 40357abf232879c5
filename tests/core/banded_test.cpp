#include "support/test.h"
#include "trailbake/core/banded.h"
#include "trailbake/core/math.h"

#include <Eigen/Cholesky>

namespace trailbake::test {

TEST_CASE("A banded solve agrees with a dense one, also below the band's width", "[core]") {
    for (const int count : {1, 2, 4, 19}) {
        std::vector<std::array<double, 4>> rows(count);
        Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(count, count);
        Eigen::MatrixXd values(count, 2);
        for (int row = 0; row < count; ++row) {
            rows[row] = {7.0 + row, std::sin(row + 1), std::cos(2 * row), std::sin(3 * row)};
            for (int column = row; column < std::min(row + 4, count); ++column) {
                dense(row, column) = dense(column, row) = rows[row][column - row];
            }
            values.row(row) << 1, row;
        }
        const Eigen::MatrixXd expected = dense.llt().solve(values);
        solve_banded(std::span(rows),
                     [&](std::size_t row) { return values.row(static_cast<Eigen::Index>(row)); });
        CHECK((values - expected).norm() < 1e-12);
    }
}

} // namespace trailbake::test
