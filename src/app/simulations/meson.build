app_sources += files('page.c')
app_resources += ['ui/simulations/page.ui']
app_pages += 'simulations'
