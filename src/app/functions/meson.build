app_sources += files('input-row.c', 'one-input.c', 'page.c', 'panel-heads.c', 'sweep-form.c')
app_resources += ['ui/functions/one-input.ui', 'ui/functions/page.ui',
                  'ui/functions/sweep-form.ui']
app_pages += 'functions'
