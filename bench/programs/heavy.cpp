// A file that is slow to compile for the usual reason: template libraries.
#include <Eigen/Dense>
#include <boost/accumulators/accumulators.hpp>
#include <boost/accumulators/statistics/mean.hpp>
#include <boost/accumulators/statistics/stats.hpp>
#include <cstdio>

namespace statistics = boost::accumulators;

static double residual(int size)
{
    Eigen::MatrixXd matrix = Eigen::MatrixXd::Random(size, size);
    Eigen::VectorXd right = Eigen::VectorXd::Ones(size);
    Eigen::VectorXd solution = matrix.partialPivLu().solve(right);
    return (matrix * solution - right).norm();
}

int main()
{
    statistics::accumulator_set<double, statistics::stats<statistics::tag::mean>> residuals;
    for (int size = 2; size < 50; size++)
        residuals(residual(size));
    std::printf("%g\n", statistics::mean(residuals));
}
