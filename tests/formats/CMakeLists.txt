add_test_suite(formats_test formats model)
