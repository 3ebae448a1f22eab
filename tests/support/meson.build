support_includes = include_directories('..')
test_support = declare_dependency(
  link_with: static_library('test-support', 'command.c', 'devices.c', 'scratch.c',
                            include_directories: support_includes, dependencies: core),
  include_directories: support_includes,
  dependencies: core,
)
