test_support = declare_dependency(include_directories: include_directories('..'), dependencies: core)
