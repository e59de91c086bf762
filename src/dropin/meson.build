dropin_names = (have_cuda ? ['cusparse'] : []) + (have_cublas ? ['cublas'] : [])
dropins = {}

foreach name : dropin_names
  forwarders = custom_target(name + '-forwarders',
    output: name + '_forwarders.c',
    command: [python, '-B', files('generate.py'), name, '@OUTPUT@', '--', cc.cmd_array(), cuda_args],
    depend_files: ['prototypes.py', cuda_include / (name == 'cublas' ? 'cublas_api.h' : 'cusparse.h')],
  )
  # Always optimised, and never instrumented: a forwarder must be one jump.
  dropins += {name: static_library(name + '-dropin', forwarders, 'runtime.c',
    c_args: [cuda_args, section_args, '-fno-stack-protector', '-fomit-frame-pointer'],
    override_options: ['optimization=2', 'b_lto=false'],
    include_directories: public_include,
    gnu_symbol_visibility: 'hidden',
    pic: true,
    install: top_level,
    build_by_default: top_level,
  )}
  foreach static : [true, false]
    meson.override_dependency(name + '-dropin', declare_dependency(
      link_with: dropins[name],
      dependencies: static ? loader_static_dep : loader_shared_dep,
    ), static: static)
  endforeach
endforeach
