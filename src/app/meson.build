gtk_floor = '4.8'
adwaita_floor = '1.2'
app_dependencies = [
  core,
  dependency('gtk4', version: '>= ' + gtk_floor, include_type: 'system'),
  dependency('libadwaita-1', version: '>= ' + adwaita_floor, include_type: 'system'),
  declare_dependency(compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_' + gtk_floor.underscorify(),
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_' + gtk_floor.underscorify(),
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_' + adwaita_floor.underscorify(),
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_' + adwaita_floor.underscorify(),
  ]),
]

# Each folder adds to these lists.
app_sources = []
app_resources = []  # templates and style sheets, as paths from the project's root
app_pages = []      # NAME stands for `const UlpPageInfo ulp_page_NAME`

foreach folder : ['checkup', 'case']
  if import('fs').exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
