// Robust least squares.
#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <vector>

#include "tileproc/status.h"

extern "C" {
#include "tileproc/fit/fit.h"
}

namespace
{

double rosenbrock(void *, const double *p, tp_normals *normals)
{
    const double valley = 10 * (p[1] - p[0] * p[0]), rest = 1 - p[0];
    if (normals) {
        const double slopes[2][2] = {{-20 * p[0], 10}, {-1, 0}};
        tp_add_residual(normals, 2, nullptr, slopes[0], valley, 1);
        tp_add_residual(normals, 2, nullptr, slopes[1], rest, 1);
    }
    return valley * valley + rest * rest;
}

// Three decays that share their rate and a parabola, each with its own height and level.
double decays(void *, const double *p, tp_normals *normals)
{
    double cost = 0;
    for (int i = 0; i < 27; i++) {
        const int curve = i / 9, own = 2 + 2 * curve, indices[] = {0, 1, own, own + 1};
        const double x = 0.2 * (i % 9), decay = std::exp(p[0] * x);
        const double residual = p[own] * decay + p[own + 1] + p[1] * x * x -
                                ((curve + 1) * std::exp(-1.5 * x) + curve + 0.3 * x * x);
        const double slopes[] = {p[own] * x * decay, x * x, decay, 1};
        if (normals) {
            tp_add_residual(normals, 4, indices, slopes, residual, 1);
        }
        cost += residual * residual;
    }
    return cost;
}

TEST(Fit, FollowsACurvedValley)
{
    tp_problem problem = {2, 0, 0, nullptr, rosenbrock};
    double p[] = {-1.2, 1};
    tp_fit_result result;
    ASSERT_EQ(tp_fit(&problem, p, &result, nullptr), TP_OK);
    EXPECT_TRUE(result.has_converged);
    EXPECT_NEAR(result.cost_before, 24.2, 1e-12);
    EXPECT_NEAR(p[0], 1, 1e-9);
    EXPECT_NEAR(p[1], 1, 1e-9);
}

TEST(Fit, SaysWhenItRanOutOfStepsOrCannotStart)
{
    tp_problem problem = {2, 0, 0, nullptr, rosenbrock, nullptr, 3};
    double p[] = {-1.2, 1};
    tp_fit_result result;
    ASSERT_EQ(tp_fit(&problem, p, &result, nullptr), TP_OK);
    EXPECT_FALSE(result.has_converged);
    EXPECT_LT(result.cost, result.cost_before);
    p[0] = NAN;
    EXPECT_EQ(tp_fit(&problem, p, &result, nullptr), TP_ERR_FIT);
}

TEST(Fit, LeavesFixedAndIdleParametersAlone)
{
    const bool is_fixed[] = {true, false, false};
    const tp_problem problem = {3, 0, 0, is_fixed, rosenbrock};
    double p[] = {3, 0, 7};
    tp_fit_result result;
    ASSERT_EQ(tp_fit(&problem, p, &result, nullptr), TP_OK);
    EXPECT_TRUE(result.has_converged);
    EXPECT_EQ(p[0], 3);
    EXPECT_NEAR(p[1], 9, 1e-6);
    EXPECT_EQ(p[2], 7);
}

TEST(Fit, GroupsGiveTheSameResultAndCovarianceAsOneMatrix)
{
    std::vector<double> covariances[2];
    for (const int shared : {2, 8}) {
        const tp_problem problem = {shared, (8 - shared) / 2, 2, nullptr, decays};
        double p[] = {-0.5, 0, 1, 0, 1, 0, 1, 0};
        const double truth[] = {-1.5, 0.3, 1, 0, 2, 1, 3, 2};
        tp_fit_result result;
        ASSERT_EQ(tp_fit(&problem, p, &result, nullptr), TP_OK);
        for (int i = 0; i < 8; i++) {
            EXPECT_NEAR(p[i], truth[i], 1e-8);
        }
        double matrix[64], inverse[64];
        ASSERT_EQ(tp_fit_information(&problem, p, matrix, nullptr), TP_OK);
        ASSERT_TRUE(tp_invert(matrix, shared, nullptr, inverse));
        covariances[shared == 8] = {inverse[0], inverse[1], inverse[shared], inverse[shared + 1]};
    }
    for (int i = 0; i < 4; i++) {
        EXPECT_NEAR(covariances[0][i] / covariances[1][i], 1, 1e-8);
    }
}

TEST(Matrix, InvertsAroundFixedParametersAndRefusesASingularOne)
{
    double matrix[] = {4, 0, 0, 5, 9, 0, 2, 5, 2}, inverse[9];
    const bool is_fixed[] = {false, true, false};
    const double expected[] = {0.5, 0, -0.5, 0, 0, 0, -0.5, 0, 1};
    ASSERT_TRUE(tp_invert(matrix, 3, is_fixed, inverse));
    for (int i = 0; i < 9; i++) {
        EXPECT_NEAR(inverse[i], expected[i], 1e-15);
    }
    double singular[] = {4, 0, 2, 1};
    EXPECT_FALSE(tp_invert(singular, 2, nullptr, inverse));
}

TEST(Matrix, FindsEigenvectorsFromTheWeakest)
{
    const double whole[] = {2, 1, 0, 1, 2, 1, 0, 1, 2};
    double matrix[] = {2, NAN, NAN, 1, 2, NAN, 0, 1, 2}, values[3], vectors[9];
    tp_eigen(matrix, 3, values, vectors);
    for (size_t k = 0; k < 3; k++) {
        const double *v = vectors + 3 * k;
        EXPECT_NEAR(values[k], 2 + (k - 1.0) * std::sqrt(2), 1e-14);
        EXPECT_NEAR(std::hypot(v[0], v[1], v[2]), 1, 1e-14);
        for (size_t i = 0; i < 3; i++) {
            const double *row = whole + 3 * i;
            EXPECT_NEAR(row[0] * v[0] + row[1] * v[1] + row[2] * v[2], values[k] * v[i], 1e-14);
        }
    }
}

TEST(Robust, WeightsAreTheSlopesOfTheCosts)
{
    for (const double square : {0.1, 2.0, 3.9, 50.0}) {
        const double h = 1e-6;
        EXPECT_NEAR(tp_cauchy_weight(square, 2),
                    (tp_cauchy_cost(square + h, 2) - tp_cauchy_cost(square - h, 2)) / (2 * h),
                    1e-8);
        EXPECT_NEAR(tp_tukey_weight(square, 2),
                    (tp_tukey_cost(square + h, 2) - tp_tukey_cost(square - h, 2)) / (2 * h), 1e-8);
    }
}

TEST(Robust, MeasuresTheDeviationAmongOutliers)
{
    std::mt19937 random(1);
    std::normal_distribution<float> noise(0, 3);
    for (int axes = 1; axes <= 3; axes++) {
        std::vector<float> squares(20000);
        for (size_t i = 0; i < squares.size() * axes; i++) {
            squares[i / axes] += i / axes % 100 ? std::pow(noise(random), 2.0f) : 1e9f;
        }
        EXPECT_NEAR(tp_robust_deviation(squares.data(), squares.size(), axes), 3, 0.1);
    }
}

} // namespace
