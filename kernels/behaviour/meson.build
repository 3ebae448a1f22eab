cpu_kernels += 'kernels/behaviour/behaviour.c'
resources += 'kernels/behaviour/slots.h'
