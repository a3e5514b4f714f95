// PageRank on a random web: Boost draws the links, and Eigen holds the ranks.
#include <Eigen/Core>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <boost/range/irange.hpp>
#include <cstdio>
#include <vector>

struct Link {
    int from, to;
};

constexpr int pages = 20000, links_per_page = 10, rounds = 30;
constexpr double damping = 0.85;

static std::vector<Link> draw_links()
{
    boost::random::mt19937 generator;
    boost::random::uniform_int_distribution<> any_page(0, pages - 1);
    std::vector<Link> links;
    for (int link : boost::irange(pages * links_per_page))
        links.push_back({link / links_per_page, any_page(generator)});
    return links;
}

template <class Scalar> static Eigen::VectorX<Scalar> rank_pages(const std::vector<Link> &links)
{
    using Ranks = Eigen::VectorX<Scalar>;
    Ranks ranks = Ranks::Constant(pages, Scalar(1) / pages);
    for (int round = 0; round < rounds; round++) {
        Ranks received = Ranks::Zero(pages);
        for (const Link &link : links)
            received[link.to] += ranks[link.from] / links_per_page;
        ranks = (damping * received).array() + (1 - damping) / pages;
    }
    return ranks;
}

int main()
{
    Eigen::Index best;
    double rank = rank_pages<double>(draw_links()).maxCoeff(&best);
    std::printf("Page %td ranks first, at %.2f times the mean.\n", best, rank * pages);
}
