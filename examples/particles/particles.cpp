// Particles in a box that push their neighbours away, written with many small inline accessors.
// Usage: particles [STEPS]
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

class Vector
{
  public:
    Vector(double x = 0, double y = 0, double z = 0) : x_(x), y_(y), z_(z)
    {
    }
    double x() const
    {
        return x_;
    }
    double y() const
    {
        return y_;
    }
    double z() const
    {
        return z_;
    }

  private:
    double x_, y_, z_;
};

inline Vector operator+(const Vector &a, const Vector &b)
{
    return {a.x() + b.x(), a.y() + b.y(), a.z() + b.z()};
}

inline Vector operator*(double factor, const Vector &a)
{
    return {factor * a.x(), factor * a.y(), factor * a.z()};
}

inline Vector operator-(const Vector &a, const Vector &b)
{
    return a + -1 * b;
}

inline double dot(const Vector &a, const Vector &b)
{
    return a.x() * b.x() + a.y() * b.y() + a.z() * b.z();
}

class Particles
{
  public:
    explicit Particles(int count) : positions(count), velocities(count), forces(count)
    {
    }
    int count() const
    {
        return static_cast<int>(positions.size());
    }
    Vector &position(int i)
    {
        return positions[i];
    }
    Vector &velocity(int i)
    {
        return velocities[i];
    }
    Vector &force(int i)
    {
        return forces[i];
    }

  private:
    std::vector<Vector> positions, velocities, forces;
};

void scatter(Particles &particles)
{
    std::mt19937 random;
    std::uniform_real_distribution<double> place(0, 10);
    for (int i = 0; i < particles.count(); i++)
        particles.position(i) = {place(random), place(random), place(random)};
}

Vector force_on(Particles &particles, int i)
{
    Vector sum;
    for (int j = 0; j < particles.count(); j++) {
        Vector apart = particles.position(i) - particles.position(j);
        sum = sum + 1 / (1 + dot(apart, apart) * dot(apart, apart)) * apart;
    }
    return sum;
}

void compute_forces(Particles &particles)
{
    for (int i = 0; i < particles.count(); i++)
        particles.force(i) = force_on(particles, i);
}

void advance(Particles &particles, double time)
{
    for (int i = 0; i < particles.count(); i++) {
        particles.velocity(i) = particles.velocity(i) + time * particles.force(i);
        particles.position(i) = particles.position(i) + time * particles.velocity(i);
    }
}

double kinetic_energy(Particles &particles)
{
    double energy = 0;
    for (int i = 0; i < particles.count(); i++)
        energy += dot(particles.velocity(i), particles.velocity(i)) / 2;
    return energy;
}

int main(int argc, char **argv)
{
    Particles particles(1000);
    scatter(particles);
    for (int steps = argc > 1 ? std::atoi(argv[1]) : 50; steps > 0; steps--) {
        compute_forces(particles);
        advance(particles, 0.001);
    }
    std::printf("kinetic energy %.6f\n", kinetic_energy(particles));
}
