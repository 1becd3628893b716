#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <memory>
#include <optional>
#include <vector>

#include "cli/options.hpp"
#include "cli/settings_options.hpp"
#include "cli/terminal.hpp"
#include "cli/verdict_output.hpp"
#include "formats/errors.hpp"
#include "formats/files.hpp"
#include "formats/result_file.hpp"
#include "formats/workunit_rules.hpp"
#include "pages/report_page.hpp"

namespace period_search::cli {
namespace {

struct ReportOptions {
  std::vector<std::filesystem::path> results;
  std::filesystem::path page;
  std::string title;
  InputRequest input;
  std::optional<double> k;
  std::optional<int> parameters;
  bool json = false;
};

std::string default_title(const std::vector<std::filesystem::path>& files) {
  const std::string first = files.front().filename().string();
  return files.size() == 1 ? first : fmt::format("{} and {} more", first, files.size() - 1);
}

std::size_t row_count(const std::vector<Lightcurve>& curves) {
  std::size_t rows = 0;
  for (const Lightcurve& curve : curves) rows += curve.points.size();
  return rows;
}

Criterion criterion_from_lightcurves(const ReportOptions& options, const Periodogram& periodogram) {
  const Input input = read_and_announce(options.input);
  const std::size_t rows = row_count(input.workunit.curves);
  if (!periodogram.could_be_of(rows) && !periodogram.could_be_of(row_count(input.given))) {
    throw InputError(fmt::format(
        "the results are fits to {} points, but {} has {}: give the lightcurves that were searched",
        periodogram.points, options.input.file.string(), rows));
  }
  return criterion_for(input.workunit, options.k);
}

/// For relative curves, as in a production task.
Criterion criterion_from_settings(const ReportOptions& options) {
  Workunit workunit{.settings = {}, .curves = {{.points = {{1, 1, {1, 0, 0}, {1, 0, 0}}}}}};
  for (const auto& change : options.input.changes) change(workunit.settings);
  if (const auto fault = find_fault_in_options(workunit.settings)) throw InputError(fault->cause);
  Criterion criterion = criterion_for(workunit, options.k);
  criterion.curves.clear();
  return criterion;
}

void run_report(const ReportOptions& options) {
  std::vector<std::filesystem::path> files;
  for (const std::filesystem::path& path : options.results) {
    std::ranges::move(files_in(path, ".out"), std::back_inserter(files));
  }
  const bool page_on_standard_output = options.page == "-";
  if (page_on_standard_output && options.json)
    throw InputError("-o - and --json cannot share standard output");
  if (!options.page.empty() && !page_on_standard_output) {
    require_output(options.page, files);
    if (!options.input.file.empty()) require_output(options.page, {&options.input.file, 1});
  }
  std::vector<NamedResult> results;
  std::size_t lines = 0;
  for (const std::filesystem::path& file : files) {
    results.push_back({read_result(file), file.string()});
    lines += results.back().lines.size();
    if (lines > limits::lines) {
      throw InputError(
          fmt::format("with {}, the lines are over the limit of {}", file.string(), limits::lines));
    }
  }

  const Periodogram periodogram = join_results(results);
  Criterion criterion = options.input.file.empty() ? criterion_from_settings(options)
                                                   : criterion_from_lightcurves(options, periodogram);
  criterion.parameters = options.parameters.value_or(criterion.parameters);
  const Verdict verdict = judge(periodogram, criterion);
  const std::string title = options.title.empty() ? default_title(files) : options.title;
  if (page_on_standard_output) {
    print(report_page(title, periodogram, verdict));
    std::cerr << describe(verdict);
    return;
  }
  if (!options.page.empty()) replace_file(options.page, report_page(title, periodogram, verdict));
  if (options.json) {
    print_as_json(periodogram, verdict);
  } else {
    print(describe(verdict));
  }
}

}  // namespace

void add_report_command(CLI::App& app) {
  const auto options = std::make_shared<ReportOptions>();
  CLI::App& command =
      *app.add_subcommand("report", "Join results, judge the period and draw the periodogram");
  command.add_option("RESULT", options->results, "Result files, or folders of NAME.out")
      ->required()
      ->type_name("");
  command.add_option("-o,--output", options->page, "Write this HTML page")->type_name("FILE");
  command.add_option("--title", options->title, "The page's title");
  command.add_flag("--json", options->json, "Print the verdict as JSON");
  add_threshold_option(command, options->k);
  command
      .add_option("--lightcurves", options->input.file,
                  "What was searched. With it and the same options, the verdict is that of `scan`")
      ->type_name("FILE");
  command
      .add_option("--parameters", options->parameters,
                  "The number of fitted parameters; by default that of the settings")
      ->check(CLI::Range(0, limits::points).description(""));
  add_input_options(command, options->input);
  command.callback([options] { run_report(*options); });
}

}  // namespace period_search::cli
