fuzz_targets = files('formula.c', 'import.c', 'message.c', 'report.c', 'target.c')

tests += {'name': 'fuzz/seeds', 'sources': fuzz_targets}

# Only clang builds it; see scripts/fuzz.
executable('fuzzer', 'fuzzer.c', fuzz_targets,
  include_directories: support_includes,
  dependencies: core,
  link_args: '-fsanitize=fuzzer',
  build_by_default: false,
)
