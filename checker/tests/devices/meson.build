sources += files('devices_test.cpp')
parts += [['devices', '--source-file=*/devices/*']]
