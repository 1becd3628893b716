#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fit/backend.hpp"
#include "model/problem.hpp"

namespace period_search {

/// The instruction sets that this program holds and this CPU runs, such as "avx2", fastest first.
[[nodiscard]] std::vector<std::string> cpu_instruction_sets();

/// An empty name means the fastest. One that is not on offer throws InputError.
[[nodiscard]] std::string choose_instruction_set(const std::string& name);

/// Takes `instruction_set` as `choose_instruction_set` does.
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const Problem& problem, int threads,
                                                        const std::string& instruction_set = {});

}  // namespace period_search
