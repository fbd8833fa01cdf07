/* Symmetric matrices, [count][count]. Only their lower triangles are read. */
#ifndef TP_FIT_MATRIX_H
#define TP_FIT_MATRIX_H

#include <stdbool.h>

/* Replaces the lower triangle by L, where L L' is the matrix. False unless that is positive
 * definite. */
bool tp_cholesky(double *matrix, int count);

/* Replaces b by the x of L x = b, and of L L' x = b. */
void tp_cholesky_forward(const double *factor, int count, double *vector);
void tp_cholesky_solve(const double *factor, int count, double *vector);

/* Leaves a parameter out: its row and column become those of the identity. */
void tp_isolate(double *matrix, int count, int index);

/* The whole inverse, with zeros in the rows and columns of `is_fixed`, which may be NULL. Of normal
 * equations, that is the covariance for residuals of variance 1 / weight. Spoils `matrix`. False
 * unless it is positive definite. */
bool tp_invert(double *matrix, int count, const bool *is_fixed, double *inverse);

/* Eigenvalues from the least up, and their unit vectors as rows. Of normal equations, the first are
 * the directions that the data determine least. Spoils `matrix`. */
void tp_eigen(double *matrix, int count, double *values, double *vectors);

#endif
