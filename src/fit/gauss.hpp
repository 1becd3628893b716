#pragma once

// Gaussian elimination without pivoting, as L·D·Lᵀ. It takes no square root, since a fit with few points
// must carry on through negative pivots. A team's lanes take rows, and a panel of columns stays in registers.

#include "fit/fit_memory.hpp"
#include "fit/team.hpp"

namespace period_search {

/// As many rows of some neighbouring columns as a team has lanes.
template <class Team>
class Panel {
 public:
  using Entry = typename Team::Entry;
  using Real = typename Team::Real;
  static constexpr int columns = Team::panel_columns;

  /// A column's first panel starts at the top of its diagonal block.
  PS_FUNCTION static int top_row(int first_column) {
    return columns == padding ? first_column : first_column & -padding;
  }

  PS_FUNCTION Panel(Entry* matrix, Triangle triangle, int first_column, int first_row)
      : corner_(matrix + triangle.start(first_column) + first_row),
        stride_(triangle.stride(first_column)),
        rows_(triangle.size - first_row) {
    PS_UNROLL
    for (int column = 0; column < columns; ++column) {
      entries_[column] = Team::load(&corner_[column * stride_], rows_);
    }
  }

  /// The lanes' rows of a vector, given its entry for the first row.
  [[nodiscard]] PS_FUNCTION Real load(const Entry* vector) const { return Team::load(vector, rows_); }
  [[nodiscard]] PS_FUNCTION Real column(int index) const { return entries_[index]; }

  /// Subtracts an outer product from the columns from `first` on.
  PS_FUNCTION void subtract(Real by_row, const Entry* by_column, int first = 0) {
    HeldRun<Entry, columns> factors = run_at<columns>(by_column);
    PS_UNROLL
    for (int column = 0; column < columns; ++column) {
      if (column >= first)
        entries_[column] = multiply_add(-by_row, Real(factors.of[column]), entries_[column]);
    }
  }

  template <class Change>
  PS_FUNCTION void change(Change changed) {
    PS_UNROLL
    for (Real& entry : entries_) entry = changed(entry);
  }

  PS_FUNCTION void store(int column) { Team::store(&corner_[column * stride_], entries_[column], rows_); }
  PS_FUNCTION void store() {
    PS_UNROLL
    for (int column = 0; column < columns; ++column) store(column);
  }

 private:
  Real entries_[columns];
  Entry* corner_;
  int stride_;
  int rows_;
};

/// Calls `finish(first_column, first_row, on_diagonal)` for the panels that hold a Triangle's first columns,
/// in the order of an elimination. Returns whether all calls returned true.
template <class Team, class Finish>
PS_FUNCTION bool finish_panels(Triangle triangle, int columns, Finish finish) {
  bool finished = true;
  for (int first = 0; first < columns; first += Panel<Team>::columns) {
    const int top = Panel<Team>::top_row(first);
    for (int row = top; row < triangle.size; row += Team::width) finished &= finish(first, row, row == top);
  }
  return finished;
}

/// Brings a panel up to date with the finished columns to its left.
template <class Team, class Entry>
PS_FUNCTION void eliminate_earlier_columns(Panel<Team>& panel, const Entry* matrix, Triangle triangle,
                                           const Entry* inverse_pivots, int first_column, int first_row) {
  using Real = typename Team::Real;
  for (int group = 0; group < first_column; group += Panel<Team>::columns) {
    const Entry* earlier = matrix + triangle.start(group);
    HeldRun<Entry, Panel<Team>::columns> inverses = run_at<Panel<Team>::columns>(inverse_pivots + group);
    PS_UNROLL
    for (int column = 0; column < Panel<Team>::columns; ++column) {
      panel.subtract(panel.load(earlier + first_row) * Real(inverses.of[column]), earlier + first_column);
      earlier += triangle.stride(group);
    }
  }
}

/// Eliminates within a panel, and stores it. The panel that holds the diagonal finds the pivots, and returns
/// false if one is exactly 0; those below it use them.
template <bool OnDiagonal, class Team, class Entry>
PS_FUNCTION bool finish_panel(Panel<Team>& panel, const Entry* diagonal_block, int stride, int unknowns_left,
                              Entry* inverse_pivots) {
  constexpr int columns = Panel<Team>::columns;
  bool regular = true;
  Run<Entry, columns> inverses{};
  if constexpr (!OnDiagonal) inverses = run_at<columns>(inverse_pivots);
  PS_UNROLL
  for (int column = 0; column < columns; ++column, diagonal_block += stride) {
    if constexpr (OnDiagonal) {
      panel.store(column);
      Team::sync();
      const Entry pivot = diagonal_block[column];
      if (pivot == 0 && column < unknowns_left) regular = false;
      inverses.of[column] = reciprocal(pivot);
    }
    panel.subtract(panel.column(column) * typename Team::Real(inverses.of[column]), diagonal_block,
                   column + 1);
  }
  if constexpr (OnDiagonal) {
    if (Team::member() == 0) *reinterpret_cast<Run<Entry, columns>*>(inverse_pivots) = inverses;
  } else {
    panel.store();
  }
  Team::sync();
  return regular;
}

/// Replaces the first `unknowns` columns by those of L·D. The right-hand side is the row below them, so it is
/// eliminated along the way. Returns false if a pivot is exactly 0.
template <class Team, class Entry>
PS_FUNCTION bool factorise(Entry* matrix, Triangle triangle, int unknowns, Entry* inverse_pivots) {
  return finish_panels<Team>(triangle, unknowns, [&](int first, int row, bool on_diagonal) PS_INLINED {
    const Entry* diagonal_block = matrix + triangle.start(first) + first;
    const int stride = triangle.stride(first);
    Panel<Team> panel(matrix, triangle, first, row);
    eliminate_earlier_columns(panel, matrix, triangle, inverse_pivots, first, row);
    Team::sync();
    return on_diagonal
               ? finish_panel<true>(panel, diagonal_block, stride, unknowns - first, inverse_pivots + first)
               : finish_panel<false>(panel, diagonal_block, stride, unknowns - first, inverse_pivots + first);
  });
}

/// Solves the factorised system. With -1 as the unknown of the right-hand side's row, every column of L·D
/// times the solution is 0.
template <class Team, class Entry>
PS_FUNCTION void substitute_back(Team /*team*/, const Entry* matrix, Triangle triangle, int unknowns,
                                 const Entry* inverse_pivots, Entry* solution) {
  using Real = typename Team::Real;
  constexpr int columns = lesser(Team::width, padding);
  for (int first = triangle.size - columns; first >= 0; first -= columns) {
    const Entry* panel = matrix + triangle.start(first);
    const int stride = triangle.stride(first);
    Real products[columns] = {};
    PS_UNROLL_BY(1)
    for (int row = first + columns; row < triangle.size; row += Team::width) {
      const int count = triangle.size - row;
      const Real known = Team::keep(Team::load(solution + row, count), count);
      PS_UNROLL
      for (int column = 0; column < columns; ++column) {
        products[column] =
            multiply_add(Team::load(&panel[column * stride + row], count), known, products[column]);
      }
    }
    Run<Entry, columns> values{};
    if (first + columns < triangle.size) Team::sum_each(products, values.of);
    HeldRun<Entry, columns> inverses = run_at<columns>(inverse_pivots + first);
    PS_UNROLL
    for (int step = 1; step <= columns; ++step) {
      const int column = columns - step;
      HeldRun<Entry, columns> entries = run_at<columns>(&panel[column * stride + first]);
      Entry sum = values.of[column];
      PS_UNROLL
      for (int back = 1; back < step; ++back) {
        sum = multiply_add(entries.of[columns - back], values.of[columns - back], sum);
      }
      values.of[column] = select(first + column < unknowns, -sum * inverses.of[column],
                                 select(first + column == unknowns, Entry(-1.0), Entry{}));
    }
    if (Team::member() == 0) *reinterpret_cast<Run<Entry, columns>*>(solution + first) = values;
    Team::sync();
  }
}

}  // namespace period_search
