core_sources += files('batches.c', 'bench.c', 'device-judge.c', 'exhaustive.c', 'figures.c', 'grading.c',
                      'host-judge.c', 'periodic.c', 'piece-model.c', 'pieces.c', 'plan.c', 'prepare.c',
                      'reference.c', 'result.c', 'rounded.c', 'rules.c', 'sampled.c', 'screen.c',
                      'screen-layout.c', 'screen-reading.c', 'sharing.c', 'strip-model.c',
                      'sweep.c', 'unsettled.c')

# These loops see every float, so they are vector code in any kind of build.
core_dependencies += declare_dependency(link_with: static_library('strip', 'strip.c',
  include_directories: includes,
  c_args: ['-fno-trapping-math', '-fno-math-errno', '-ffp-contract=fast'],
  override_options: ['optimization=3', 'b_sanitize=none'],
))
