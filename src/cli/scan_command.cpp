#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cli/scan_progress.hpp"
#include "cli/settings_options.hpp"
#include "cli/shell_word.hpp"
#include "cli/terminal.hpp"
#include "cli/verdict_output.hpp"
#include "formats/errors.hpp"
#include "formats/files.hpp"
#include "formats/workunit_rules.hpp"
#include "pages/report_page.hpp"
#include "search/checkpoint.hpp"
#include "search/split.hpp"

namespace period_search::cli {
namespace {

namespace fs = std::filesystem;

struct ScanOptions {
  InputRequest input;
  double from = 0;
  double to = 0;
  fs::path output;
  fs::path page;
  fs::path checkpoint;
  fs::path workunits;
  int split = 0;
  std::optional<double> k;
  bool json = false;
  std::string carried_over;  ///< The options that `fit` needs too.
  ProcessorRequest processor;
};

/// For files in the working directory that the user did not name.
std::string default_stem(const ScanOptions& options) {
  return fmt::format("{}_{}-{}", options.input.file.stem().string(), options.from, options.to);
}

void write_workunits(const ScanOptions& options, const Workunit& workunit) {
  for (const fs::path& file :
       write_pieces(workunit, options.split, options.workunits, options.input.file.stem().string())) {
    print(file.string() + '\n');
  }
  tell(fmt::format("{} periods in {} workunits", period_grid(workunit).line_count, options.split));
}

fs::path checkpoint_file(const ScanOptions& options) {
  if (!options.checkpoint.empty()) return options.checkpoint;
  if (!options.output.empty() && !is_stream(options.output)) return fs::path(options.output) += ".checkpoint";
  return default_stem(options) + ".checkpoint";
}

std::string fit_command(const ScanOptions& options, const Verdict& verdict) {
  const auto file_word = [](const std::string& name) {
    return shell_word(name.starts_with('-') ? "./" + name : name);
  };
  return fmt::format("period_search fit {} --period {} -o {}{}\n", file_word(options.input.file.string()),
                     verdict.format_period(verdict.best().period),
                     file_word(options.input.file.stem().string() + "_model"), options.carried_over);
}

void conclude(const ScanOptions& options, const Workunit& workunit, Result result) {
  if (std::ranges::none_of(result.lines, has_fit)) throw CheckError("no fit succeeded at any period");
  const std::string name = options.input.file.filename().string();
  const Periodogram periodogram =
      join_results({{std::move(result), options.output.empty() ? name : options.output.string()}});
  const Verdict verdict = judge(periodogram, criterion_for(workunit, options.k, options.processor.threads));
  if (!options.page.empty()) replace_file(options.page, report_page(name, periodogram, verdict));
  const std::string next_step = "For the pole and the shape:\n" + fit_command(options, verdict);
  if (options.json) {
    print_as_json(periodogram, verdict);
    std::cerr << next_step;
  } else if (options.output.empty() || is_stream(options.output)) {
    std::cerr << describe(verdict) << next_step;
  } else {
    print(describe(verdict) + next_step);
  }
}

/// Release 1.0 searched a file just as it was given, and its lines can only be joined with their like.
void follow_checkpoint(Input& input, const fs::path& checkpoint) {
  Workunit given{input.given_settings, std::move(input.given)};
  given.settings.first_period = input.workunit.settings.first_period;
  given.settings.last_period = input.workunit.settings.last_period;
  if (given == input.workunit || find_grid_fault(given) || !Checkpoint(checkpoint, given).is_of_workunit())
    return;
  tell("The checkpoint is of the file just as it is given, so this scan takes it so too.");
  input.workunit = std::move(given);
}

void run_scan(const ScanOptions& options) {
  Input input = read_and_announce(options.input);
  Workunit& workunit = input.workunit;
  set_period_range(workunit, options.from, options.to);
  if (options.split > 0) {
    write_workunits(options, workunit);
    return;
  }
  const fs::path checkpoint = checkpoint_file(options);
  std::vector<fs::path> taken = {options.input.file};
  for (const fs::path& output : {options.output, options.page, checkpoint}) {
    if (output.empty()) continue;
    require_output(output, taken);
    taken.push_back(output);
  }
  if (is_stream(checkpoint)) throw InputError("--checkpoint must name a regular file");
  follow_checkpoint(input, checkpoint);

  const Problem problem(workunit);
  tell(fmt::format("{} periods from {} to {} h, on {} points in {} curves", problem.line_count(),
                   workunit.settings.first_period, workunit.settings.last_period, problem.point_count(),
                   workunit.curves.size()));
  conclude(options, workunit,
           scan_resumably(workunit, problem, options.processor, options.output, checkpoint));
}

}  // namespace

void add_scan_command(CLI::App& app) {
  constexpr int most_workunits = 1'000'000;
  const auto options = std::make_shared<ScanOptions>();
  CLI::App& command = *app.add_subcommand("scan", "Find the period and pole from an asteroid's lightcurves");
  command.add_option("LIGHTCURVES", options->input.file, "A DAMIT lightcurve file, or a workunit")
      ->required()
      ->type_name("");
  command.add_option("--from", options->from, "The shortest period, in hours")->required()->type_name("H");
  command.add_option("--to", options->to, "The longest period, in hours")->required()->type_name("H");
  add_output_option(command, options->output);
  command.add_option("--report", options->page, "Also write the page that `report` would")->type_name("FILE");
  command.add_flag("--json", options->json, "Print the verdict as JSON");
  add_threshold_option(command, options->k);
  command
      .add_option("--checkpoint", options->checkpoint,
                  "Where an interrupted scan resumes from; by default beside the output, or in this folder")
      ->type_name("FILE");
  CLI::Option* split =
      command
          .add_option("--split", options->split, "Do not search, but write N workunits that cover the grid")
          ->check(CLI::Range(1, most_workunits).description(""))
          ->type_name("N")
          ->excludes("--output", "--report", "--checkpoint", "--json");
  CLI::Option* folder =
      command.add_option("--workunits", options->workunits, "The folder for them")->type_name("DIR");
  split->needs(folder);
  folder->needs(split);
  add_input_options(command, options->input);
  add_processor_options(command, options->processor);
  command.callback([options, &command] {
    options->carried_over = options_to_carry_over(command);
    if (options->json && options->output.empty()) {
      if (command.count("--output") > 0) throw InputError("-o - and --json cannot share standard output");
      options->output = default_stem(*options) + ".out";
      tell(fmt::format("The result goes to {}", options->output.string()));
    }
    run_scan(*options);
  });
}

}  // namespace period_search::cli
