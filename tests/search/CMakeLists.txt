add_test_suite(search_tests search)
