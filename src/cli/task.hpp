#pragma once

namespace period_search::cli {

/// The program without a command: a BOINC task, or without a client what the stock app does.
int run_task(int argc, char** argv);

}  // namespace period_search::cli
