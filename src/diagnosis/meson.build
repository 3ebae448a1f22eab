subdir('checkup')
subdir('explain')
