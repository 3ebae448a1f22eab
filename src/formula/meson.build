core_dependencies += dependency('mpfr', version: '>= 4.2', include_type: 'system')
core_sources += files(
  'alias.c', 'builder.c', 'cast.c', 'estimate.c', 'evaluate.c', 'exact.c', 'formula.c',
  'function.c', 'graph.c', 'interval.c', 'lexer.c', 'mpfr-cache.c', 'odd.c', 'parse-call.c',
  'parse-expression.c',
  'parse-statement.c', 'parser.c', 'print.c', 'print-reference.c',
  'stabilize.c',
)
