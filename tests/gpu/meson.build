# These skip where there is no GPU.
gpu_support = static_library('gpu-support',
  'dense_operands.c', 'driver.c', 'large.c', 'host.c', 'sparse_operands.c', 'sweep.c',
  dependencies: test_base,
)
foreach name : [
  'products', 'solves', 'sparse_results', 'vectors', 'spmm_op', 'plans', 'interop', 'defects',
  'large', 'tiles', 'tall', 'huge', 'endurance',
]
  test(name, executable('test_' + name, 'test_@0@.c'.format(name),
      link_with: gpu_support, dependencies: [test_base, loader_static_dep]),
    suite: 'gpu', timeout: 900, is_parallel: false)
endforeach
