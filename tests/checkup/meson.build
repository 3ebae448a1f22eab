test_driver = shared_module('test-driver',
  'driver/calls.c', 'driver/entry.c', 'driver/faults.c', 'driver/pose.c',
  dependencies: [dependency('glib-2.0', include_type: 'system'), dependency('dl')],
  gnu_symbol_visibility: 'hidden',
)

checkup_test = {
  'sources': files('checking.c', 'wrapped.c'),
  'depends': [test_driver],
}
foreach name : ['application', 'apply-fix', 'behaviour', 'drivers', 'hangs', 'planted',
                'terminal', 'untested']
  tests += checkup_test + {'name': 'checkup/' + name}
endforeach
tests += checkup_test + {'name': 'checkup/rusticl'}
tests += {'name': 'checkup/evidence'}
if get_option('window')
  tests += window_test + checkup_test + {
    'name': 'checkup/page',
    'depends': window_test['depends'] + checkup_test['depends'],
  }
endif
