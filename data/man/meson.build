# The options in the manual come from the programs' own --help, so they cannot go stale.
manuals = []
if not meson.can_run_host_binaries()
  subdir_done()
endif

foreach name : get_option('window') ? ['ulpscope-cli', 'ulpscope'] : ['ulpscope-cli']
  manuals += custom_target(name + '.1',
    input: name + '.1.in',
    output: name + '.1',
    command: [find_program('generate'), '@INPUT@', built_programs[name], meson.project_version()],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach
