# The fakes declare only the parameters that they use.
loose = ['-Wno-missing-prototypes', '-Wno-unused-parameter']

fake_cuda = shared_library('fake-cuda', 'fake_core.c', 'fake_driver.c', 'fake_kernels.c',
  'fake_libraries.c', 'fake_memory.c', 'fake_quirks.c', 'fake_streams.c',
  objects: host_library_objects,
  c_args: loose, include_directories: private_include, dependencies: threads)
second_fake_cuda = shared_module('fake-cuda-2', objects: fake_cuda.extract_all_objects(recursive: true),
  link_args: '-Wl,-Bsymbolic', dependencies: threads)

# Each is NAME.so here. Tests copy them into the layouts that they need.
fakes = {}
foreach name, facts : {
  'jit-12.1': ['libnvJitLink.so.12', '__nvJitLinkCreate_12_1'],
  'jit-12.9': ['libnvJitLink.so.12', '__nvJitLinkCreate_12_9'],
  'jit-13': ['libnvJitLink.so.13', '__nvJitLinkCreate_13_0'],
  'lt-12': ['libcublasLt.so.12', 'cublasLtCreate'],
  'lt-13': ['libcublasLt.so.13', 'cublasLtCreate'],
}
  fakes += {name: shared_module(name, 'dependency.c', name_prefix: '',
    c_args: [loose, '-DEXPORTED=' + facts[1]], link_args: '-Wl,-soname,' + facts[0],
    override_options: 'b_sanitize=none')}
endforeach

# Its soname, version, dependency, import from that, and other flags.
foreach name, facts : {
  'cusparse-10': ['libcusparse.so.10', '11004001', '', '', []],
  'cusparse-11.7.5': ['libcusparse.so.11', '11007005', '', '', []],
  'cusparse-12.1.0': ['libcusparse.so.12', '12001000', 'jit-12.1', '__nvJitLinkCreate_12_1', []],
  'cusparse-12.5.10': ['libcusparse.so.12', '12005010', 'jit-12.9', '__nvJitLinkCreate_12_9', []],
  'cusparse-12.6.3': ['libcusparse.so.12', '12006003', 'jit-13', '__nvJitLinkCreate_13_0', []],
  'cusparse-12.7.3': ['libcusparse.so.12', '12007003', '', '', []],
  'cusparse-12.8.1': ['libcusparse.so.12', '12008001', '', '', []],
  'cusparse-stub': ['libcusparse.so.12', '12008001', '', '', ['-DSTUB']],
  'cusparse-crashes': ['libcusparse.so.12', '12008001', '', '', ['-DCRASHES']],
  'cusparse-hangs': ['libcusparse.so.12', '12008001', '', '', ['-DHANGS']],
  'cusparse-waits': ['libcusparse.so.12', '12008001', '', '', ['-DWAITS']],
  'cusparse-unresolved': ['libcusparse.so.12', '12008001', '', 'nobody_has_this', []],
  'cublas-12': ['libcublas.so.12', '12009001', 'lt-12', 'cublasLtCreate', ['-DCUBLAS']],
  'cublas-13': ['libcublas.so.13', '13001000', 'lt-13', 'cublasLtCreate', ['-DCUBLAS']],
}
  needs = facts[2] == '' ? [] : [fakes[facts[2]]]
  fakes += {name: shared_module(name, 'release.c', name_prefix: '',
    c_args: ['-DVERSION=' + facts[1], facts[3] == '' ? [] : '-DJIT_IMPORT=' + facts[3], facts[4]],
    # The dependency is named as a file, so that Meson adds no run path to it.
    link_args: ['-Wl,-soname,' + facts[0], '-Wl,-z,lazy',
                facts[2] == '' ? [] : 'tests/fakes/@0@.so'.format(facts[2])],
    link_depends: needs,
    include_directories: public_include,
    override_options: 'b_sanitize=none')}
endforeach

fake_files = [fake_cuda, second_fake_cuda]
foreach name, file : fakes
  fake_files += file
endforeach
fakes_folder = meson.current_build_dir()
