/* Levenberg-Marquardt on normal equations that a callback accumulates. */
#ifndef TP_FIT_FIT_H
#define TP_FIT_FIT_H

#include "tileproc/fit/matrix.h"
#include "tileproc/fit/robust.h"
#include "tileproc/status.h"

/* For residuals r with slopes J and weights W. The `count` shared parameters may be followed by
 * groups of `group_size`, such as one pose for each board. No residual depends on two groups, so
 * they are eliminated by a Schur complement. */
typedef struct tp_normals {
    int count, group_size;
    double *matrix; /* J'WJ, [count][count]: its lower triangle */
    double *groups; /* its further rows, [count + group_size] each: shared, then the group's own */
    double *gradient; /* J'Wr, for every parameter */
} tp_normals;

typedef struct tp_problem {
    int count, group_count, group_size;
    const bool *is_fixed; /* [count], or NULL */
    /* Returns the cost: the sum of the residuals' squares or losses, and infinity or NaN for
     * parameters that will not do. Adds to `normals`, which start at zero, unless they are NULL.
     * A loss's scale must not change during a fit: measure it, and fit again. */
    double (*evaluate)(void *data, const double *parameters, tp_normals *normals);
    void *data;
    int most_iterations; /* 0 for 100 */
    double tolerance;    /* the share of the cost that is not worth another step; 0 for 1e-9 */
} tp_problem;

typedef struct tp_fit_result {
    double cost_before, cost;
    int iterations;
    bool has_converged;
} tp_fit_result;

/* Adds a residual that depends on `terms` parameters. `indices` rise; NULL means 0, 1, 2... */
void tp_add_residual(tp_normals *normals, int terms, const int *indices, const double *slopes,
                     double residual, double weight);

/* Entry (row, column) of J'WJ, where column <= row. */
double *tp_normal_entry(const tp_normals *normals, int row, int column);

/* Lowers the cost from the given parameters. Parameters that the data say nothing of stay put.
 * Returns TP_OK, converged or not; TP_ERR_FIT if the first cost is not finite; or TP_ERR_MEMORY. */
tp_status tp_fit(const tp_problem *problem, double *parameters, tp_fit_result *result,
                 tp_error *error);

/* The shared parameters' normal matrix, [count][count], with the groups eliminated: for
 * tp_invert() or tp_eigen(). Returns TP_OK, TP_ERR_FIT or TP_ERR_MEMORY. */
tp_status tp_fit_information(const tp_problem *problem, const double *parameters, double *matrix,
                             tp_error *error);

#endif
