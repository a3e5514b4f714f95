#include <cmath>

namespace quadrature
{

template <typename Function> double midpoint(Function height, double left, double right, int steps)
{
    const double width = (right - left) / steps;
    double sum = 0;
    for (int i = 0; i < steps; i++)
        sum += height(left + (i + 0.5) * width);
    return sum * width;
}

double circle(double x)
{
    return std::sqrt(1 - x * x);
}

} // namespace quadrature

extern "C" double strip_area(double left, double right, int steps)
{
    return quadrature::midpoint(quadrature::circle, left, right, steps);
}
