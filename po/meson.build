# scripts/translations keeps the template and LINGUAS current.
languages = import('fs').read('LINGUAS').split()
if languages.length() > 0
  catalogues = i18n.gettext(meson.project_name(), languages: languages)[0]
else
  catalogues = []
endif
