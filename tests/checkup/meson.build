test_driver = shared_module('test-driver',
  'driver/calls.c', 'driver/entry.c', 'driver/faults.c', 'driver/pose.c',
  dependencies: [dependency('glib-2.0', include_type: 'system'), dependency('dl')],
  gnu_symbol_visibility: 'hidden',
)
