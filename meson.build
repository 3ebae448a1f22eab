project('ulpscope', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized'],
)

app_id = 'io.github.ulpscope.Ulpscope'
glib_floor = '2.74'

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

config = configuration_data()
config.set_quoted('ULP_APP_ID', app_id)
config.set_quoted('ULP_VERSION', meson.project_version())
config.set_quoted('ULP_LIBEXEC_DIR', get_option('prefix') / get_option('libexecdir'))
config.set_quoted('ULP_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('GETTEXT_PACKAGE', meson.project_name())
configure_file(output: 'config.h', configuration: config)

glib_version_macro = 'GLIB_VERSION_' + glib_floor.underscorify()
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=' + glib_version_macro,
  '-DGLIB_VERSION_MAX_ALLOWED=' + glib_version_macro,
  # The CPU column means "every operation rounded once", whatever -march a packager picks.
  '-ffp-contract=off',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings', '-Wshadow', '-Wvla',
  '-Wformat-security',
  language: 'c',
)
# Older clang takes a variable that exists for its cleanup, such as a lock's, for an unused one.
if cc.get_id() == 'clang' and cc.version().version_compare('< 17')
  add_project_arguments('-Wno-unused-variable', language: 'c')
endif
# GCC's shared UBSan would load the system's libstdc++, which is too old for some drivers.
# Unless it is hidden, the static one takes AddressSanitizer's log_path away from it.
if cc.get_id() == 'gcc' and get_option('b_sanitize').contains('undefined')
  add_project_link_arguments('-static-libubsan', '-Wl,--exclude-libs,libubsan.a', language: 'c')
endif

gio = dependency('gio-unix-2.0', version: '>= ' + glib_floor, include_type: 'system')
libm = cc.find_library('m')
includes = include_directories('.', 'src', 'kernels')

# Each folder adds to these lists.
core_sources = []
core_dependencies = [gio, libm]
resources = []    # files compiled in, as paths from the project's root
cpu_kernels = []  # kernel files that the `cpu` device runs
probes = []       # the registry: NAME stands for `const UlpProbe ulp_probe_NAME`

subdir('kernels')
subdir('po')
subdir('data')
subdir('src')
subdir('data/man')
if get_option('tests')
  subdir('tests')
endif
