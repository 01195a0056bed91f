#pragma once

// Hides Eigen's sparse Cholesky solver, which is slow to compile.

#include <Eigen/Core>
#include <vector>

namespace whittle {

struct SparseEntry {
  int row;
  int column;
  double value;
};

/// Solves `A x = right_hand_side`, where the lower triangle of the symmetric positive definite `A` is the sum of
/// `entries`.
[[nodiscard]] Eigen::VectorXd solve_sparse_system(const std::vector<SparseEntry>& entries,
                                                  const Eigen::VectorXd& right_hand_side);

}  // namespace whittle
