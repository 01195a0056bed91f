#include "core/geometry/sparse_solver.h"

#include <Eigen/SparseCholesky>

namespace whittle {

Eigen::VectorXd solve_sparse_system(const std::vector<SparseEntry>& entries, const Eigen::VectorXd& right_hand_side) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(entries.size());
  for (const SparseEntry& entry : entries) triplets.emplace_back(entry.row, entry.column, entry.value);
  Eigen::SparseMatrix<double> system(right_hand_side.size(), right_hand_side.size());
  system.setFromTriplets(triplets.begin(), triplets.end());
  return Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>>(system).solve(right_hand_side);
}

}  // namespace whittle
