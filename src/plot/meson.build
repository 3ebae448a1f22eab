foreach library : ['pangocairo', 'cairo-pdf', 'cairo-svg']
  core_dependencies += dependency(library, include_type: 'system')
endforeach
core_sources += files('caption.c', 'file.c', 'frame.c', 'layout.c', 'legend.c', 'paint-frame.c',
                      'paint-guides.c', 'paint-image.c', 'paint-line.c', 'paint-trace.c',
                      'picture.c', 'plot.c', 'readout.c', 'scale.c', 'scene.c', 'theme.c',
                      'ticks.c', 'typeset.c')
