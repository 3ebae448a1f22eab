probes += ['explain', 'operator']
core_sources += files(
  'allowance.c', 'beam.c', 'chain.c', 'confirm.c', 'explain.c', 'findings.c', 'fit.c', 'fold.c',
  'misread.c', 'operator/algebra.c', 'operator/conclusion.c', 'operator/match.c',
  'operator/operands.c', 'operator/operator.c', 'operator/schedule-run.c', 'operator/schedule.c',
  'outcome.c', 'printed.c', 'reorder.c', 'search.c', 'steps.c', 'subject.c', 'suspect.c',
  'twist.c', 'variant.c', 'wording.c',
)
