#pragma once

#include "fit/gauss.hpp"

namespace period_search {

template <bool Adds, int Count, int Spacing, class Piece>
PS_FUNCTION void transfer_pieces(Piece* to, const Piece* from) {
  Piece pieces[Count];
  PS_UNROLL
  for (int step = 0; step < Count; ++step) pieces[step] = from[step * Spacing];
  PS_UNROLL
  for (int step = 0; step < Count; ++step) {
    Piece piece = Adds ? to[step * Spacing] : Piece{};
    // Entry by entry, or AMD's compiler would copy through scratch memory.
    PS_UNROLL
    for (unsigned index = 0; index < sizeof(Piece) / sizeof(double); ++index)
      piece.of[index] = Adds ? pieces[step].of[index] + piece.of[index] : pieces[step].of[index];
    to[step * Spacing] = piece;
  }
}

/// Copies a multiple of `padding` doubles, or adds them to others.
template <class Team, bool Adds>
PS_FUNCTION void transfer(double* to, const double* from, int size) {
  if constexpr (Team::members > 1 && !Adds) {
    if (Team::try_to_fetch(to, from, size)) return;
  }
  constexpr int piece_size = Team::members == 1 ? padding : 2;
  auto* target = reinterpret_cast<Run<double, piece_size>*>(to);
  const auto* source = reinterpret_cast<const Run<double, piece_size>*>(from);
  // A GPU waits long for memory, so it asks for all of a production matrix before it uses the first value.
  constexpr int batch = Team::members == 1 ? 1 : Triangle{production_columns}.entry_count() / piece_size;
  const int count = size / piece_size;
  const int batched = count / batch * batch;
  PS_UNROLL_BY(1)
  for (int first = Team::member(); first < batched; first += batch) {
    transfer_pieces<Adds, batch / Team::members, Team::members>(target + first, source + first);
  }
  PS_UNROLL_BY(4)
  for (int index = batched + Team::member(); index < count; index += Team::members) {
    transfer_pieces<Adds, 1, 1>(target + index, source + index);
  }
  Team::sync();
}

/// The normal equations as a Triangle in memory. kernels_cuda/tensor_solve.hpp holds them in registers.
template <class Team>
class StoredEquations {
 public:
  /// The most that `subtract_products` is given. A CPU assembles in place, and so has room for more.
  PS_FUNCTION static int products_a_sweep(const ProblemView& problem) {
    return Team::members == 1 ? 4 : step_vectors(problem);
  }

  PS_FUNCTION StoredEquations(const ProblemView& problem, double* matrix)
      : matrix_(matrix), triangle_{problem.padded_column_count}, unknowns_(problem.residual_column) {}

  PS_FUNCTION void load(const double* matrix) {
    transfer<Team, false>(matrix_, matrix, triangle_.entry_count());
  }
  PS_FUNCTION void add(const double* matrix) {
    transfer<Team, true>(matrix_, matrix, triangle_.entry_count());
  }
  PS_FUNCTION void store(double* matrix) const {
    transfer<Team, false>(matrix, matrix_, triangle_.entry_count());
  }

  /// Subtracts factor · vector[k] · vector[k ^ partner]ᵀ for each of `count` vectors.
  PS_FUNCTION void subtract_products(const double* vectors, int count, int partner, double factor) {
    using Panels = typename Team::ForPanels;
    const int size = triangle_.size;
    for (int first = 0; first < size; first += Panel<Panels>::columns) {
      for (int row = Panel<Panels>::top_row(first); row < size; row += Panels::width) {
        Panel<Panels> panel(matrix_, triangle_, first, row);
        for (int vector = 0; vector < count; ++vector) {
          panel.subtract(panel.load(&vectors[vector * size + row]) * typename Panels::Real(factor),
                         &vectors[(vector ^ partner) * size + first]);
        }
        Team::sync();
        panel.store();
      }
    }
    Team::sync();
  }

  /// Makes the first unknown 0.
  PS_FUNCTION void hold_size() {
    for (int row = Team::member(); row < triangle_.size; row += Team::members)
      matrix_[row] = row == 0 ? 1 : 0;
    Team::sync();
  }

  PS_FUNCTION void multiply_diagonal(double factor) {
    for (int column = Team::member(); column < unknowns_; column += Team::members)
      matrix_[triangle_.start(column) + column] *= factor;
    Team::sync();
  }

  /// Leaves the solution in the second of two `vectors`. Returns false if a pivot is exactly 0.
  PS_FUNCTION bool solve(double* vectors) {
    if (!factorise<typename Team::ForPanels>(matrix_, triangle_, unknowns_, vectors)) return false;
    substitute_back(Team{}, matrix_, triangle_, unknowns_, vectors, vectors + triangle_.size);
    return true;
  }

 private:
  double* matrix_;
  Triangle triangle_;
  int unknowns_;
};

}  // namespace period_search
