core_sources += files('device-judge.c', 'exhaustive.c', 'figures.c', 'grading.c', 'host-judge.c',
                      'plan.c', 'reference.c', 'result.c', 'rules.c', 'sampled.c',
                      'strip-model.c', 'sweep.c')

# These loops see every float, so they are vector code in any kind of build.
core_dependencies += declare_dependency(link_with: static_library('strip', 'strip.c',
  include_directories: includes,
  c_args: ['-fno-trapping-math', '-ffp-contract=fast'],
  override_options: ['optimization=3', 'b_sanitize=none'],
))
