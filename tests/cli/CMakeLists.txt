add_test_suite(cli_test formats)
target_compile_definitions(cli_test PRIVATE PROGRAM="$<TARGET_FILE:period_search>")
add_dependencies(cli_test period_search)
