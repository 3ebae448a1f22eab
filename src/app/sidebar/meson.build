app_sources += files('device-details.c', 'device-list.c', 'flag-row.c', 'flags-panel.c')
app_resources += ['ui/sidebar/device-details.ui', 'ui/sidebar/device-list.ui',
                  'ui/sidebar/flags-panel.ui']
