tests += {'name': 'ship/locale', 'depends': catalogues}

if import('fs').exists(meson.project_source_root() / 'po/de.po')
  test('translations', files('../../scripts/translations'), args: '--check', suite: 'ship')
endif
