window_driver = static_library('window-driver', 'driver.c',
  c_args: '-DTEST_SCHEMA_FOLDER="@0@"'.format(meson.project_build_root() / 'src' / 'app'),
  dependencies: [test_support, app_dependencies],
)

# Without Xvfb, the tests use the display that there is.
xvfb_run = find_program('xvfb-run', required: false)

# What a test that drives the window adds to its entry in `tests`.
window_test = {
  'dependencies': [declare_dependency(link_with: window_driver), app, test_support],
  'depends': [compiled_schema],
  'wrapper': xvfb_run.found() ? [xvfb_run, '-a', '-s', '-screen 0 1920x1080x24 -noreset'] : [],
}

foreach name : ['functions', 'reports', 'window']
  tests += window_test + {'name': 'app/' + name}
endforeach

executable('bench-window', 'bench-window.c', dependencies: window_test['dependencies'])
