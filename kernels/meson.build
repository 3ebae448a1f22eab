# Each folder adds its .c files to `cpu_kernels`, and its headers to `resources`.
resources += ['kernels/prelude.h', 'kernels/prelude-opencl.h', 'kernels/prelude-cuda.h',
              'kernels/half-cuda.h', 'kernels/prelude-host.h', 'kernels/host-entry.h',
              'kernels/formula.h', 'kernels/judge.h', 'kernels/judge-record.h',
              'kernels/screen.h', 'kernels/screen-model.h', 'kernels/screen-record.h']

subdir('simulation')
subdir('behaviour')

resources += cpu_kernels
