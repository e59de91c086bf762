loader_sources = files(
  'loader/call.c',
  'loader/candidate.c',
  'loader/choose.c',
  'loader/component.c',
  'loader/cublas.c',
  'loader/cusparse.c',
  'loader/defaults.c',
  'loader/dependency.c',
  'loader/driver.c',
  'loader/elf_image.c',
  'loader/error.c',
  'loader/file.c',
  'loader/gpu.c',
  'loader/identify.c',
  'loader/library.c',
  'loader/linker_cache.c',
  'loader/load_guard.c',
  'loader/modules.c',
  'loader/names.c',
  'loader/nvrtc.c',
  'loader/open.c',
  'loader/places.c',
  'loader/probe.c',
  'loader/python.c',
  'loader/resolve.c',
  'loader/search.c',
  'loader/system.c',
  'loader/text.c',
  'loader/version.c',
  'loader/walk.c',
)
api_sources = files(
  'api/blas.c',
  'api/blas_gemm.c',
  'api/blas_vector.c',
  'api/buffer.c',
  'api/context.c',
  'api/context_stream.c',
  'api/context_use.c',
  'api/convert.c',
  'api/convert_dense.c',
  'api/cuda.c',
  'api/defects.c',
  'api/dense.c',
  'api/descriptor.c',
  'api/diagonal.c',
  'api/factor.c',
  'api/launch.c',
  'api/layout.c',
  'api/logger.c',
  'api/object.c',
  'api/operators.c',
  'api/plan.c',
  'api/pool.c',
  'api/product.c',
  'api/profile.c',
  'api/repeats.c',
  'api/route.c',
  'api/row_list.c',
  'api/scalar.c',
  'api/sddmm.c',
  'api/sliced.c',
  'api/solve.c',
  'api/solve_blocks.c',
  'api/solve_generic.c',
  'api/sparse.c',
  'api/spgemm.c',
  'api/spmat.c',
  'api/spmm_op.c',
  'api/spvec.c',
  'api/spvec_ops.c',
  'api/strategy.c',
  'api/stream.c',
  'api/structure.c',
  'api/support.c',
  'api/transfer.c',
  'api/transpose.c',
  'api/types.c',
  'api/unfilled.c',
  'api/view.c',
)

# With a section for each function, --gc-sections keeps only what a program uses.
section_args = ['-ffunction-sections', '-fdata-sections']
common = {
  'include_directories': private_include,
  'gnu_symbol_visibility': 'hidden',
  'dependencies': dl,
  'install': top_level,
  'build_by_default': top_level,
}

# Built twice: the static archive exports nothing, so that each plugin can embed its own copy.
loader_static = static_library('cusparse-loader', loader_sources, api_sources,
  c_args: section_args, pic: true, kwargs: common)
loader_shared = shared_library('cusparse-loader', loader_sources, api_sources,
  c_args: ['-DCSL_BUILDING_SHARED', '-fno-semantic-interposition'],
  link_args: '-Wl,-Bsymbolic-functions',
  version: meson.project_version(), soversion: 0, kwargs: common)

loader_static_dep = declare_dependency(
  link_with: loader_static, include_directories: public_include, dependencies: dl)
loader_shared_dep = declare_dependency(
  link_with: loader_shared, include_directories: public_include)

# As a subproject the default is static: nothing is installed, so a shared copy would be missing.
meson.override_dependency('cusparse-loader', loader_static_dep, static: true)
meson.override_dependency('cusparse-loader', loader_shared_dep, static: false)
