# These skip where there is no GPU.
gpu_support = static_library('gpu-support',
  'actor.c', 'dense_operands.c', 'driver.c', 'large.c', 'host.c', 'model.c', 'neighbours.c',
  'sparse_operands.c', 'sweep.c', '../support/device.c', '../support/world.c',
  dependencies: test_base,
)
sweeps = {}
foreach name : [
  'products', 'solves', 'sparse_results', 'vectors', 'spmm_op', 'plans', 'interop', 'defects',
  'large', 'row_shapes', 'special_values', 'tiles', 'guest', 'sequences', 'shortage', 'tall', 'huge',
  'endurance',
]
  program = executable('test_' + name, 'test_@0@.c'.format(name),
    link_with: gpu_support, dependencies: [test_base, loader_static_dep])
  test(name, program, suite: 'gpu', timeout: 900, is_parallel: false)
  sweeps += {name: program}
endforeach

# The same cases on the fakes test our own logic, with the general kernel's host build in place of
# every kernel of ours. Those that cuSPARSE would compute are skipped.
on_the_host = on_fakes
on_the_host.set('FAKE_REFUSES_PRODUCTS', '1')
on_the_host.set('FAKE_LAZY', '1')
foreach name, filters : {
  'products': ['sp*', 'very*', 'batches*'],
  'plans': ['each_choice*', 'plans*'],
  'row_shapes': ['*'],
  'sequences': ['*'],
  'special_values': ['p*', 'conversions'],
}
  foreach filter : filters
    filtered = on_the_host
    filtered.set('CSL_TEST', filter)
    test('@0@ @1@ on the host'.format(name, filter), sweeps[name], env: filtered,
      depends: fake_files, suite: 'host', timeout: 900)
  endforeach
endforeach
