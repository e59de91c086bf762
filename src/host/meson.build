# The stand-ins for cuSPARSE and cuBLAS need of their driver only what work.h declares.
host_library_sources = files(
  'blas.c',
  'conversions.c',
  'descriptors.c',
  'products.c',
  'shares.c',
  'solves.c',
  'sort.c',
  'sparse_vectors.c',
  'spgemm.c',
  'typed/bf16.c',
  'typed/c32.c',
  'typed/c64.c',
  'typed/f16.c',
  'typed/f32.c',
  'typed/f64.c',
  'vectors.c',
)

host_library = static_library('host', host_library_sources, 'driver.c', 'kernels.c', 'libraries.c',
  c_args: [
    section_args,
    '-fno-math-errno',       # so that a square root needs no libm
    '-ffp-contract=off',     # so that each copy of a loop gives the same bits
    '-fno-strict-aliasing',  # the kernels move elements as words
    '-Wno-unused-parameter', # the prototypes are NVIDIA's
  ],
  # Its loops are written for the optimiser to specialise. Sanitizers make that take minutes.
  override_options: 'optimization=' + (get_option('b_sanitize') == 'none' ? '3' : '1'),
  include_directories: private_include,
  gnu_symbol_visibility: 'hidden',
  pic: true,
  build_by_default: false,
)
host_objects = host_library.extract_all_objects(recursive: false)
