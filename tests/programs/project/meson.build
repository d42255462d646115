project('count', 'c', 'cpp', 'fortran', default_options: ['werror=true', 'libdir=lib'])
cc = meson.get_compiler('c')
assert(cc.sizeof('int') == 4 and not cc.has_function('no_such_function'))
count = shared_library('count', 'count.c', install: true)
doubled = static_library('doubled', 'doubled.f90')
executable('app', 'app.cpp', link_with: [count, doubled], link_language: 'cpp',
           install: true, install_rpath: '$ORIGIN/../lib')
