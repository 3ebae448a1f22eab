app_sources += files('controls.c', 'export-button.c', 'file-dialog.c', 'finding-view.c',
                     'parts.c', 'pins.c', 'plot-input.c', 'plot-view.c', 'report-view.c',
                     'result-view.c', 'reveal.c', 'row-model.c', 'runner.c', 'side-scroller.c',
                     'table-view.c', 'wheel.c', 'wrap-box.c')
app_resources += ['ui/widgets/export.ui', 'ui/widgets/finding.ui', 'ui/widgets/result.ui',
                  'ui/widgets/runner.ui']
