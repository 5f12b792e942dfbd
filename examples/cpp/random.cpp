// The twenty distributions of the C++ standard library's <random>.
//
//     g++ -std=c++17 -O2 examples/cpp/random.cpp -o random
//     distcheck audit exec:./random

#include <algorithm>
#include <random>

#include "distcheck.hpp"

using Count = long long;

std::string draws(const std::string& type, const std::string& arguments) {
    return "std::mt19937_64 g({seed}); std::" + type + " d(" + arguments + "); d(g);  // {size} times";
}

// A sampler is judged by a law, and the standard states that of the two piecewise ones.
// With the knots 0, 1 and 3, this is the area under a density that runs in lines through these heights.
double area(double x, double start, double end, double next_start, double next_end) {
    double a = std::clamp(x, 0.0, 1.0), b = std::clamp(x - 1, 0.0, 2.0);
    return a * (start + a * (end - start) / 2) + b * (next_start + b * (next_end - next_start) / 4);
}

int main() {
    distcheck::Program<std::mt19937_64> program("std-random");
    program.version("compiler", __VERSION__);
    program.say("note Limits are the standard's preconditions, and the range of the result's type.");
    program.say("note geometric_distribution counts failures, so 1 is added to its draws.");
    program.say("note The cdf of a piecewise distribution is this program's, written from the standard.");
    const std::string overflow = "a draw could overflow the result's type";
    const std::string scale = "the scale, which is 1 / rate, must be a finite double";
    static const double knots[] = {0, 1, 3};

    program.implements("uniform_int_distribution", "DiscreteUniform")
        .limit("low <= -2**63 or high >= 2**63", "the ends must fit the result's type")
        .sampler(draws("uniform_int_distribution<long long>", "{low}, {high}"),
                 [](auto& p) { return std::uniform_int_distribution<Count>(p[0], p[1]); });
    program.implements("uniform_real_distribution", "Uniform")
        .limit("high - low == inf", "the standard requires b - a <= numeric_limits<RealType>::max()")
        .sampler(draws("uniform_real_distribution<>", "{low}, {high}"),
                 [](auto& p) { return std::uniform_real_distribution<>(p[0], p[1]); });
    program.implements("bernoulli_distribution", "Bernoulli")
        .sampler(draws("bernoulli_distribution", "{p}"), [](auto& p) { return std::bernoulli_distribution(p[0]); });
    program.implements("binomial_distribution", "Binomial")
        .sampler(draws("binomial_distribution<long long>", "{n}, {p}"),
                 [](auto& p) { return std::binomial_distribution<Count>(p[0], p[1]); });
    program.implements("geometric_distribution", "Geometric")
        .limit("p == 1", "the standard requires 0 < p < 1")
        .limit("p < 1e-17", overflow)
        .sampler(draws("geometric_distribution<long long>", "{p}"), [](auto& p) {
            return [d = std::geometric_distribution<Count>(p[0])](auto& g) mutable { return d(g) + 1; };
        });
    program.implements("negative_binomial_distribution", "NegativeBinomial")
        .parameter("r", "count(1, 100000)")
        .limit("r != floor(r) or r >= 2**63", "the standard takes k as an integer")
        .limit("(r + 100) / p > 1e18", overflow)
        .sampler(draws("negative_binomial_distribution<long long>", "{r}, {p}"),
                 [](auto& p) { return std::negative_binomial_distribution<Count>(p[0], p[1]); });
    program.implements("poisson_distribution", "Poisson")
        .limit("rate == 0", "the standard requires 0 < mean")
        .limit("rate > 9e18", overflow)
        .sampler(draws("poisson_distribution<long long>", "{rate}"),
                 [](auto& p) { return std::poisson_distribution<Count>(p[0]); });
    program.implements("exponential_distribution", "Exponential")
        .sampler(draws("exponential_distribution<>", "{rate}"),
                 [](auto& p) { return std::exponential_distribution<>(p[0]); });
    program.implements("gamma_distribution", "Gamma")
        .limit("1 / rate == inf", scale)
        .sampler(draws("gamma_distribution<>", "{shape}, 1 / {rate}"),
                 [](auto& p) { return std::gamma_distribution<>(p[0], 1 / p[1]); });
    program.implements("weibull_distribution", "Weibull")
        .sampler(draws("weibull_distribution<>", "{shape}, {scale}"),
                 [](auto& p) { return std::weibull_distribution<>(p[0], p[1]); });
    program.implements("extreme_value_distribution", "Gumbel")
        .sampler(draws("extreme_value_distribution<>", "{loc}, {scale}"),
                 [](auto& p) { return std::extreme_value_distribution<>(p[0], p[1]); });
    program.implements("normal_distribution", "Normal")
        .sampler(draws("normal_distribution<>", "{mu}, {sigma}"),
                 [](auto& p) { return std::normal_distribution<>(p[0], p[1]); });
    program.implements("lognormal_distribution", "LogNormal")
        .sampler(draws("lognormal_distribution<>", "{mu}, {sigma}"),
                 [](auto& p) { return std::lognormal_distribution<>(p[0], p[1]); });
    program.implements("chi_squared_distribution", "ChiSquared")
        .sampler(draws("chi_squared_distribution<>", "{df}"),
                 [](auto& p) { return std::chi_squared_distribution<>(p[0]); });
    program.implements("cauchy_distribution", "Cauchy")
        .sampler(draws("cauchy_distribution<>", "{loc}, {scale}"),
                 [](auto& p) { return std::cauchy_distribution<>(p[0], p[1]); });
    program.implements("fisher_f_distribution", "F")
        .sampler(draws("fisher_f_distribution<>", "{d1}, {d2}"),
                 [](auto& p) { return std::fisher_f_distribution<>(p[0], p[1]); });
    program.implements("student_t_distribution", "StudentT")
        .sampler(draws("student_t_distribution<>", "{df}"),
                 [](auto& p) { return std::student_t_distribution<>(p[0]); });
    program.implements("discrete_distribution", "Categorical")
        .sampler(draws("discrete_distribution<>", "{{probs}}"),
                 [](auto& p) { return std::discrete_distribution<>(p.vector(0).begin(), p.vector(0).end()); });

    program.distribution("piecewise_constant_distribution")
        .parameter("w", "vector(positive(0.01, 100), 2)")
        .support("interval(0, 3)")
        .at("cdf", "", [](auto& p, double x) {
            auto& w = p.vector(0);  // the weight of each piece, which is its height times its width
            return area(x, w[0], w[0], w[1] / 2, w[1] / 2) / area(3, w[0], w[0], w[1] / 2, w[1] / 2);
        })
        .sampler("double b[] = {0, 1, 3}, w[] = {{w}}; " + draws("piecewise_constant_distribution<>", "b, b + 3, w"),
                 [](auto& p) { return std::piecewise_constant_distribution<>(knots, knots + 3, p.vector(0).begin()); });
    program.distribution("piecewise_linear_distribution")
        .parameter("w", "vector(positive(0.01, 100), 3)")
        .support("interval(0, 3)")
        .at("cdf", "", [](auto& p, double x) {
            auto& w = p.vector(0);
            return area(x, w[0], w[1], w[1], w[2]) / area(3, w[0], w[1], w[1], w[2]);
        })
        .sampler("double b[] = {0, 1, 3}, w[] = {{w}}; " + draws("piecewise_linear_distribution<>", "b, b + 3, w"),
                 [](auto& p) { return std::piecewise_linear_distribution<>(knots, knots + 3, p.vector(0).begin()); });
    return program.serve();
}
