test_base = declare_dependency(
  include_directories: [include_directories('.'), private_include],
  dependencies: [cmocka, threads, math],
)
failing_malloc = declare_dependency(
  sources: files('support/failing_malloc.c'),
  link_args: '-Wl,--wrap=malloc,--wrap=calloc,--wrap=posix_memalign,--wrap=strdup,--wrap=asprintf,--wrap=free',
)

subdir('fakes')
subdir('loader')
subdir('api')
subdir('gpu')
subdir('host')

# These build and run programs of their own.
if not meson.is_cross_build()
  sanitizers = get_option('b_sanitize')
  for_python = environment({
    'PYTHONPATH': meson.current_source_dir() / 'support',
    'PYTHONDONTWRITEBYTECODE': '1',
    'CSL_BUILD': meson.project_build_root(),
    'CSL_CC': ' '.join(cc.cmd_array()),
    'CSL_CUDA_INCLUDE': have_cuda ? cuda_include : '',
    'CSL_SANITIZE': sanitizers == 'none' ? '' : '-fsanitize=' + sanitizers,
  })
  built = [fake_files, probe, loader_shared, link_name_archives]
  foreach name, target : examples + dropins
    built += target
  endforeach
  foreach suite, name : {
    'abi': 'headers',
    'consumers': 'consumers',
    'docs': 'docs',
    'dropin': 'dropin',
    'gpu': 'python',
    'kernels': 'ptx',
    'layers': 'layers',
    'plugins': 'plugins',
    'probe': 'probe',
    'real': 'releases',
  }
    test(name, find_program('python3'), args: files(suite / 'test_@0@.py'.format(name)),
      env: for_python, depends: built, suite: suite, timeout: 1800)
  endforeach
endif
